// Loops that read what earlier iterations wrote give the same as through volatile pointers, however the arrays overlap.
// flags: -O3
#include <stdlib.h>
#include <string.h>

#define DEFINE(NAME, BODY) \
    __attribute__((noipa)) static void NAME(unsigned *a, unsigned *b, int n, int mode) { \
        for (int i = 3; i < n; i++) { BODY } \
    } \
    static void NAME##_slowly(volatile unsigned *a, volatile unsigned *b, int n, volatile int mode) { \
        for (int i = 3; i < n; i++) { BODY } \
    }

DEFINE(last, a[i] = a[i - 1] * 3 + b[i];)
DEFINE(two, a[i] = a[i - 1] + 5 * a[i - 2];)
DEFINE(third, a[i] += a[i - 3];)
DEFINE(other_first, unsigned x = a[i - 1]; b[i] = x + 1; a[i] = x * 7;)
DEFINE(other_last, unsigned x = a[i - 1]; a[i] = x * 7; b[i] = x + 1;)
DEFINE(other_far, unsigned x = a[i - 2]; b[i] = x + 1; a[i] = x * 7;)
DEFINE(overwritten, a[i] = a[i - 2] + 1; a[i - 1] *= 3;)
DEFINE(sometimes, a[i] = a[i - 1] + 1; if (a[i] & 2) a[i] = b[i];)
DEFINE(window, a[i] = a[i - 1] + a[i] * 3 + a[i + 1];)
DEFINE(downward, a[20 - i] = a[21 - i] * 3 + 1;)
DEFINE(by_mode, if (mode & 1) a[i] += a[i - 1]; else b[i] ^= i; if (mode > 1) a[i] *= 5;)
DEFINE(mode_ends_it, a[i] += 9; if (mode == 2) break; b[i] += a[i - 1];)

#define CHECK(NAME) \
    for (int i = 0; i < 32; i++) one[i] = other[i] = i * i * 77 + 1; \
    NAME(one + 4, one + 4 + shift, n, n & 3); \
    NAME##_slowly(other + 4, other + 4 + shift, n, n & 3); \
    if (memcmp(one, other, sizeof one)) abort();

int main(void) {
    unsigned one[32], other[32];
    for (int shift = -2; shift <= 2; shift++) {
        for (int n = 3; n < 12; n++) {
            CHECK(last) CHECK(two) CHECK(third) CHECK(other_first) CHECK(other_last) CHECK(other_far)
            CHECK(overwritten) CHECK(sometimes) CHECK(window) CHECK(downward) CHECK(by_mode) CHECK(mode_ends_it)
        }
    }
}
