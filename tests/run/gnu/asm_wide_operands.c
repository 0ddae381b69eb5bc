// Operands on the x87 stack, and of sixteen bytes.
#include <assert.h>
#define TEST __attribute__((noipa)) static
typedef unsigned __int128 wide;
struct two { long low, high; };

TEST long double below_top(long double x, long double y) { __asm__("fsub %1, %0" : "+&t"(x) : "f"(y)); return x; }
TEST long double three(long double x, long double y, long double z) {
    long double result;
    __asm__("fsub %1, %0; fdiv %3, %0" : "=&t"(result) : "f"(y), "0"(x), "f"(z));
    return result + y;
}
TEST long double pops_both(long double x, long double y) { __asm__("fmulp" : "+t"(x) : "u"(y) : "st(1)"); return x; }
TEST double two_results(double x) {
    double top, next;
    __asm__("fld1" : "=t"(top), "=u"(next) : "0"(x));
    return next - top;
}
TEST float suffixes(float x, double y, short n) {
    __asm__("fadd%Z1 %1; fiadd%Z2 %2" : "+t"(x) : "m"(y), "m"(n));
    return x;
}
TEST long double by_memory(long double x) { long double y; __asm__("" : "=m,?t"(y) : "0,0"(x)); return -y; }
TEST wide product(unsigned long a, unsigned long b) { wide p; __asm__("mulq %2" : "=A"(p) : "a"(a), "rm"(b)); return p; }
TEST wide swapped(wide x) { __asm__("xchgq %%rax, %%rdx" : "+A"(x)); return x; }
TEST wide lower_half(wide x) { wide y; __asm__("incq %q0" : "=r"(y) : "0"(x)); return y; }
TEST wide in_vector(wide x) { __asm__("pshufd $0x4e, %0, %0" : "+x"(x)); return x; }
TEST wide through_memory(wide x) { wide y; __asm__("incq %q0" : "=g"(y) : "0"(x)); return y; }
TEST struct two bound(struct two s) {
    register struct two r __asm__("r8") = s;
    __asm__("xchgq %%r8, %%r9" : "+r"(r));
    return r;
}

int main(void) {
    // A value left on the stack by each round would overflow it.
    for (int round = 0; round < 10; round++) {
        assert(below_top(5, 3) == 2 && three(11, 3, 4) == 5 && pops_both(3, 4) == 12 && two_results(5) == 4);
        assert(suffixes(1, 2, 3) == 6 && by_memory(2) == -2);
    }
    wide x = (wide)3 << 64 | 5, turned = (wide)5 << 64 | 3;
    assert(product(1ul << 63, 6) == (wide)3 << 64 && swapped(x) == turned && in_vector(x) == turned);
    assert(lower_half(x) == x + 1 && through_memory(x) == x + 1);
    assert(bound((struct two){1, 2}).low == 2);
}
