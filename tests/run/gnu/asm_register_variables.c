// A register variable is in its register for an operand whose constraint allows that, and is moved for any other.
#include <assert.h>
#define TEST __attribute__((noipa)) static

TEST long allowed(long x) {
    register long bound __asm__("rcx") = x;
    __asm__("incq %%rcx" : "+Q"(bound));
    return bound;
}
TEST long other_input(long x) {
    register long bound __asm__("rbx") = x;
    __asm__("leaq 1(%%rcx), %0" : "=r"(x) : "c"(bound));
    return x;
}
TEST long other_output(long x) {
    register long bound __asm__("r12");
    __asm__("leaq 1(%1), %%rax" : "=a"(bound) : "r"(x));
    return bound;
}
TEST long other_update(long x) {
    register long bound __asm__("r12") = x;
    __asm__("incq %%rdx" : "+d"(bound));
    return bound;
}
TEST long other_bank(double x) {
    register double bound __asm__("xmm3") = x;
    long bits;
    __asm__("movq %1, %0; bswapq %1; bswapq %1" : "=&r"(bits) : "r"(bound));
    return bits;
}
TEST long by_number(long x) {
    register long bound __asm__("37") = x;
    __asm__("incq %%r9" : "+r"(bound));
    return bound;
}
TEST void *behind_cast(char *p) {
    register char *bound __asm__("r9") = p;
    void *copy;
    __asm__("movq %%r9, %0" : "=r"(copy) : "r"((void *)bound));
    return copy;
}

int main(void) {
    char byte;
    assert(allowed(10) == 11 && other_input(20) == 21 && other_output(30) == 31 && other_update(40) == 41);
    assert(other_bank(2) == 1l << 62 && by_number(50) == 51 && behind_cast(&byte) == &byte);
}
