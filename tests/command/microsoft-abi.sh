# Functions with `ms_abi` call, and are called by, GCC's.
cat >shared.h <<'END'
#define MS __attribute__((ms_abi))
struct small { char a, b; };
struct floats { float a, b; };
struct odd { char text[3]; };
struct large { long a, b, c; };
MS double mixed(char a, double b, struct small c, float d, long e, float f, struct floats g, double h);
MS struct large referred(struct odd a, long double b, struct large c, int *d);
MS struct floats swapped(struct floats a);
MS long double halved(long double a);
MS void disturb(void);
END
cat >callee.c <<'END'
#include "shared.h"
MS double mixed(char a, double b, struct small c, float d, long e, float f, struct floats g, double h) {
    return a + 2 * b + 3 * c.b + 4 * d + 5 * e + 6 * f + 7 * g.b + 8 * h;
}
MS struct large referred(struct odd a, long double b, struct large c, int *d) {
    c.a = a.text[2], c.b = b, c.c += *d;
    return c;
}
MS struct floats swapped(struct floats a) { return (struct floats){a.b, a.a}; }
MS long double halved(long double a) { return a / 2; }
__attribute__((noipa)) static void plain(void) {
    __asm__ volatile("xorl %%edi, %%edi; xorl %%esi, %%esi; pxor %%xmm6, %%xmm6; pxor %%xmm15, %%xmm15"
                     : : : "rdi", "rsi", "xmm6", "xmm15");
}
MS void disturb(void) { plain(); }
END
cat >caller.c <<'END'
#include <assert.h>
#include "shared.h"
int main(void) {
    struct large before = {1, 2, 3}, after = referred((struct odd){"abc"}, 9, before, &(int){4});
    assert(after.a == 'c' && after.b == 9 && after.c == 7 && before.a == 1 && before.c == 3);
    assert(mixed(-1, 2, (struct small){0, 3}, 4, 5, 6, (struct floats){0, 7}, 8) == 202 && halved(5) == 2.5);
    void *volatile untyped = swapped;
    struct floats (MS *pointer)(struct floats) = untyped;
    assert(pointer((struct floats){1, 2}).a == 2 && ((struct floats (MS *)(struct floats))untyped)((struct floats){1, 2}).b == 1);
    register long first __asm__("rdi") = 1, second __asm__("rsi") = 2;
    register double low __asm__("xmm6") = 3, high __asm__("xmm15") = 4;
    __asm__ volatile("movq %%rsp, %%rbx; subq $160, %%rsp; andq $-16, %%rsp; call disturb; movq %%rbx, %%rsp"
                     : "+r"(first), "+r"(second), "+x"(low), "+x"(high)
                     : : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5");
    long sum = first + second + low + high;
    assert(sum == 10);
}
END
gcc -O1 -c callee.c -o callee-gcc.o
gcc -O1 -c caller.c -o caller-gcc.o
for level in -O0 -O2; do
    for sources in 'caller.c callee-gcc.o' 'caller-gcc.o callee.c' '-flto caller.c callee.c -Wl,-u,disturb'; do
        weft $level --verify-each -fstack-protector-all $sources
        ./a.out
    done
done
printf '#include "shared.h"\nvoid disturb(void);' >clash.c
refuses "conflicting types" weft -c clash.c
printf '#include "shared.h"\nMS int count(int n, ...) { return n; }' >variadic.c
refuses "is not supported" weft -c variadic.c
