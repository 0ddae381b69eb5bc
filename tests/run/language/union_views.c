// A union that is used whole as a pointer or a double, and also in parts, stays right in registers.
static volatile int one = 1;

__attribute__((noinline)) long pointer_and_half(void *pointer, int low) {
    union { int half; void *pointer; long whole; } view;
    view.pointer = pointer;
    view.half = low;
    return view.whole;
}

__attribute__((noinline)) double double_and_byte(double number, unsigned char low) {
    union { unsigned char byte; double number; long whole; } view;
    view.number = number;
    view.byte = low;
    view.whole += one;
    return view.number;
}

int main(void) {
    if (pointer_and_half((void *)0x700000009L, one) != 0x700000001L) return 1;
    return double_and_byte(1.0, 3) != 1.0 + 0x4p-52;
}
