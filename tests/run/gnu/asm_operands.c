#include <assert.h>

static long write_nothing(void) {
    register long number __asm__("rax") = 1, count __asm__("rdx") = 0, spare __asm__("r10") = 5;
    long copy;
    __asm__ volatile("movq %%r10, %1; syscall" : "+r"(number), "=&r"(copy) : "D"(-1L), "S"(""), "r"(count), "r"(spare)
                     : "rcx", "r11", "memory");
    return number * copy;
}

static int sign(int n) {
    __asm__ goto("testl %0, %0; js %l[negative]; jz %l2" : : "r"(n) : "cc" : negative, zero);
    return 1;
negative:
    return -1;
zero:
    return 0;
}

static int halve_if_even(int n) {
    __asm__ goto("shrl %0; jc %l[odd]" : "+r"(n) : : "cc" : odd);
    return n;
odd:
    return -1;
}

int main(int argc, char **argv) {
    int sum = argc, cell = 10;
    __asm__("addl %[step], %[sum]" : [sum] "+r"(sum) : [step] "rmi"(4));
    __asm__("lock\n\txaddl %0, %1" : "+q"(sum), "+m"(cell));
    assert(sum == 10 && cell == 15);

    unsigned long low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(1UL << 63), "rm"(6UL) : "cc");
    assert(low == 0 && high == 3);

    struct { unsigned narrow : 5; } fields;
    struct halves { short a, b; } halves = {1, 2};
    __asm__("roll $16, %0" : "+r"(halves));
    __asm__("movl %1, %k0" : "=r"(sum) : "i"(33));
    fields.narrow = sum;
    assert(halves.a == 2 && fields.narrow == 1);

    double root;
    long double extended = -2;
    _Bool below;
    __asm__("sqrtsd %1, %0" : "=x"(root) : "xm"(9.0));
    __asm__("fabs" : "+t"(extended));
    __asm__("cmpl %2, %1" : "=@ccb"(below) : "r"(argc), "n"(2));
    assert(root == 3 && extended == 2 && below);

    assert(write_nothing() == -45);
    assert(sign(argc) == 1 && sign(-argc) == -1 && sign(0) == 0 && halve_if_even(6) == 3 && halve_if_even(7) == -1);
}
