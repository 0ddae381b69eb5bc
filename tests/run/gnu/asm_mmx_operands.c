// Operands in the registers of MMX: plain, tied, early, named, and beside clobbers.
#include <assert.h>

typedef short four __attribute__((vector_size(8)));

__attribute__((noipa)) static four sum(four a, four b) {
    __asm__("paddw %1, %0" : "+y"(a) : "y"(b));
    return a;
}

__attribute__((noipa)) static long difference(long a, long b) {
    long result;
    __asm__("pxor %%mm0, %%mm0; pxor %%mm1, %%mm1; movq %1, %0; psubq %2, %0"
            : "=&y"(result) : "y"(a), "y"(b) : "mm0", "mm1");
    return result;
}

__attribute__((noipa)) static int signs(four a) {
    int bits;
    __asm__("pmovmskb %1, %0" : "=r"(bits) : "y"(a));
    return bits;
}

__attribute__((noipa)) static long named(int narrow) {
    register int input __asm__("mm5") = narrow;
    register long output __asm__("mm2");
    __asm__("movq %%mm5, %%mm2" : "=y"(output) : "y"(input));
    return output;
}

__attribute__((noipa)) static long doubled_unless_odd(long number) {
    __asm__ goto("paddq %0, %0; testb $1, %b1; jnz %l[odd]" : "+y"(number) : "r"(number) : "cc" : odd);
    return number;
odd:
    return -number;
}

int main(void) {
    four total = sum((four){1, 2, 3, -4}, (four){10, 20, 30, -40});
    assert(total[0] == 11 && total[3] == -44);
    assert(signs(total) == 0xc0);
    assert(difference(1L << 40, 1) == (1L << 40) - 1);
    assert(named(-1) == 0xffffffff);
    assert(doubled_unless_odd(4) == 8 && doubled_unless_odd(5) == -10);
    __asm__ volatile("emms");
}
