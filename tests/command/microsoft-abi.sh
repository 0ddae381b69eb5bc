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
typedef float floats4 __attribute__((vector_size(16)));
typedef float floats2 __attribute__((vector_size(8)));
typedef double lone __attribute__((vector_size(8)));
typedef int wide __attribute__((vector_size(32)));
struct empty {};
MS floats4 vectors(floats4 a, floats2 b, lone c, struct empty d, wide e, int f);
MS floats2 halves(floats4 a);
MS __int128 tripled(__int128 a);
MS _Float128 quad(_Float128 a, int b);
MS struct empty nothing(int *a);
MS double total(const char *kinds, ...);
MS double pressed(double a, long b);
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
MS floats4 vectors(floats4 a, floats2 b, lone c, struct empty d, wide e, int f) { return a + b[1] + (float)(c[0] + e[7] + f); }
MS floats2 halves(floats4 a) { return (floats2){a[1], a[3]}; }
MS __int128 tripled(__int128 a) { return 3 * a; }
MS _Float128 quad(_Float128 a, int b) { return a + b; }
MS struct empty nothing(int *a) { return *a = 6, (struct empty){}; }
static double add_up(const char *kinds, __builtin_ms_va_list list) {
    double sum = 0;
    for (; *kinds; kinds++)
        sum += *kinds == 'i' ? __builtin_va_arg(list, int)
             : *kinds == 'd' ? __builtin_va_arg(list, double) : __builtin_va_arg(list, struct floats).b;
    return sum;
}
MS double total(const char *kinds, ...) {
    __builtin_ms_va_list list, again;
    __builtin_ms_va_start(list, kinds);
    __builtin_ms_va_copy(again, list);
    double sum = add_up(kinds, list) + add_up(kinds, again);
    __builtin_ms_va_end(list);
    __builtin_ms_va_end(again);
    return sum;
}
MS double pressed(double a, long b) {
    double x = a * 3, y = a * 5;
    for (long i = 0; i < b; i++) disturb(), x += y, y += i;
    return x + y;
}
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
    floats4 four = {1, 2, 3, 4};
    assert(vectors(four, (floats2){0, 10}, (lone){20}, (struct empty){}, (wide){0, 0, 0, 0, 0, 0, 0, 30}, 40)[3] == 104);
    assert(halves(four)[1] == 4 && tripled(((__int128)5 << 64) + 1) == ((__int128)15 << 64) + 3 && quad(1.5, 2) == 3.5);
    int written = 0;
    nothing(&written);
    assert(written == 6 && pressed(1, 3) == 27);
    assert(total("didfdi", 1.5, 2, 3.0, (struct floats){0, 4}, 5.0, 6) == 43);
    register long first __asm__("rdi") = 1, second __asm__("rsi") = 2;
    register double low __asm__("xmm6") = 3, high __asm__("xmm15") = 4;
    __asm__ volatile("movq %%rsp, %%rbx; subq $160, %%rsp; andq $-16, %%rsp; call disturb; movq %%rbx, %%rsp"
                     : "+r"(first), "+r"(second), "+x"(low), "+x"(high)
                     : : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5");
    long sum = first + second + low + high;
    assert(sum == 10);
}
END
gcc -O1 -Wno-psabi -c callee.c -o callee-gcc.o
gcc -O1 -Wno-psabi -c caller.c -o caller-gcc.o
for level in -O0 -O2; do
    for sources in 'caller.c callee-gcc.o' 'caller-gcc.o callee.c' '-flto caller.c callee.c -Wl,-u,disturb'; do
        weft $level --verify-each -fstack-protector-all $sources
        ./a.out
    done
done
printf '#include "shared.h"\nvoid disturb(void);' >clash.c
refuses "conflicting types" weft -c clash.c
printf '#include "shared.h"\nMS __attribute__((sysv_abi)) void both(void);' >both.c
refuses "attributes are not compatible" weft -c both.c
printf '#include "shared.h"\nMS void f(int n, ...) { __builtin_va_list list; __builtin_va_start(list, n); }' >list.c
refuses "needs '__builtin_ms_va_start'" weft -c list.c
printf 'int f(char *list) { return __builtin_va_arg(list, int); }' >pointer.c
refuses "not of type 'va_list'" weft -c pointer.c
