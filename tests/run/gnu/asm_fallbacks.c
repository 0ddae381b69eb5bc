// Operands that cannot stay as they are: floats on the x87 stack, and more values than registers.
#include <assert.h>

__attribute__((noipa)) static double root(double x) { __asm__("fsqrt" : "+t"(x)); return x; }
__attribute__((noipa)) static float scaled(float x, double power) {
    float result;
    __asm__("fscale" : "=t"(result) : "0"(x), "u"(power));
    return result;
}
__attribute__((noipa)) static long rounded(double x) {
    long result;
    __asm__("fistpq %0" : "=m"(result) : "t"(x) : "st");
    return result;
}
__attribute__((noipa)) static long double barrier(long double x) {
    __asm__("" : "+g"(x));
    __asm__("" : : "rm"(x + 1));
    return x;
}
__attribute__((noipa)) static long sum(long a, long b, long c) {
    long total = 1, extra = 2;
    __asm__("addq %2, %0; addq %3, %0; addq %4, %0; addq %5, %0; incq %1"
            : "+r"(total), "+rm"(extra)
            : "rm"(a), "g"(b * 2), "rm"(c), "g"(100)
            : "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
    return total + extra;
}

int main(void) {
    assert(root(6.25) == 2.5 && scaled(1.5, 3) == 12 && rounded(7.75) == 8 && barrier(0.1L) == 0.1L);
    assert(sum(10, 20, 30) == 184);
    int twice_named = 4;
    __asm__("incl %0" : "+r"(twice_named) : "0"(twice_named));
    assert(twice_named == 5);
}
