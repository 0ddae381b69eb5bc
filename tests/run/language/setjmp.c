#include <assert.h>
#include <setjmp.h>

static jmp_buf buffer;
static void *words[5];

__attribute__((noipa)) static int opaque(int n) { return n; }
__attribute__((noipa)) static void leave(int n) { longjmp(buffer, n); }
__attribute__((noipa)) static void leave_by_builtin(void) { __builtin_longjmp(words, 1); }

int main(void) {
    int a = opaque(1), b = opaque(2), c = opaque(3), d = opaque(4), e = opaque(5), f = opaque(6), g = opaque(7);
    volatile int visits = 0;
    if (setjmp(buffer) == 3) {
        assert(visits == 3 && a + b + c + d + e + f + g == 28);
        if (__builtin_setjmp(words)) return g - 8;
        g = 8;
        leave_by_builtin();
    }
    /* These compete for the registers and the spill slots of the values above, which look dead from here. */
    int p = opaque(9), q = opaque(9), r = opaque(9), s = opaque(9), t = opaque(9), u = opaque(9), v = opaque(9);
    leave(opaque(++visits) + p + q + r + s + t + u + v - 63);
    return 1;
}
