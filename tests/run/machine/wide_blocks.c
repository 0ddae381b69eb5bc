// Copies, moves and fills in pieces of 32 bytes touch exactly their bytes, and choices between floats keep every bit.
#include <stdlib.h>
#include <string.h>

#define NEWER __attribute__((target("avx2"), noinline))

static unsigned char found[300], wanted[300], source[300];
static void *(*volatile move)(void *, const void *, size_t) = memmove;
static void *(*volatile set)(void *, int, size_t) = memset;
static volatile int byte = 0x1a7;

static void compare_and_reset(void) {
    if (memcmp(found, wanted, sizeof found) != 0)
        abort();
    for (int i = 0; i < 300; i++) {
        found[i] = wanted[i] = i;
        source[i] = 3 * i + 1;
    }
}

#define BOTH(inlined, called) (inlined, called, compare_and_reset())
#define CHECK(n)                                                             \
    BOTH(memcpy(found + 1, source, n), move(wanted + 1, source, n));         \
    BOTH(memmove(found + 5, found + 2, n), move(wanted + 5, wanted + 2, n)); \
    BOTH(memset(found + 3, byte, n), set(wanted + 3, byte, n));              \
    BOTH(memset(found + 3, 0, n), set(wanted + 3, 0, n));                    \
    BOTH(memset(found + 3, 0xff, n), set(wanted + 3, 0xff, n));              \
    BOTH(memset(found + 3, 9, n), set(wanted + 3, 9, n))

NEWER static void check_blocks(void) {
    CHECK(32);
    CHECK(33);
    CHECK(48);
    CHECK(63);
    CHECK(100);
    CHECK(255);
}

NEWER static double signaling(double a, double b, double x, double y) { return a <= b ? x : y; }
NEWER static float quiet(float a, float b, float x, float y) { return __builtin_isless(a, b) ? x : y; }

int main(void) {
    if (!__builtin_cpu_supports("avx2"))
        return 0;

    compare_and_reset();
    check_blocks();

    volatile double one = 1, nan = __builtin_nan("");
    return signaling(one, one, -one, 7) != -1 || signaling(nan, one, 5, one) != 1 || quiet(-one, one, one, 7) != 1
        || quiet(nan, one, 5, -one) != -1;
}
