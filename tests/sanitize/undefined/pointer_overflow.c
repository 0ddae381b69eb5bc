struct wide { char front[100]; char back; };
char *volatile top = (char *)-16;
char *volatile bottom = (char *)16;
volatile long far = 32;
void *volatile sink;

int main(void) {
    sink = top + far; // report: pointer index expression with base 0xfffffffffffffff0 overflowed to 0x000000000010
    sink = top + 16; // report: produced null pointer
    sink = bottom - far; // report: base 0x000000000010 overflowed to 0xfffffffffffffff0
    sink = bottom - 17; // report: overflowed
    sink = (int *)bottom + -far; // report: overflowed to 0xffffffffffffff90
    sink = &((struct wide *)top)[far]; // report: overflowed
    sink = &((struct wide *)top)->back; // report: overflowed to 0x000000000054
    char *moving = top;
    for (int i = 0; i < 20; i++)
        moving++; // report: 0xffffffffffffffff produced null
    sink = moving;

    sink = top + 15;
    sink = top - far;
    sink = bottom - 16;
    sink = top + (far & 0);
}
