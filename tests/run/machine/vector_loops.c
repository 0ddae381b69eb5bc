// Each loop agrees with a twin that is kept from the vectorizer, for every length and overlap.
// flags: -fno-strict-aliasing -lm
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOOPS(X)                                                                                                       \
    X(add, unsigned, unsigned, for (int i = 0; i < n; i++) to[i] += from[i] * 4)                                       \
    X(inclusive, short, short, for (int i = 1; i <= n; i++) to[i] = from[i] ^ i)                                       \
    X(down, long, long, for (int i = n; i--;) to[i] = from[i] ^ 3)                                                     \
    X(pointers, char, char, while (n--) *to++ = *from++ * 8)                                                           \
    X(average, unsigned char, unsigned char, for (int i = 0; i < n; i++) to[i] = (to[i] + from[i] + 1) >> 1)           \
    X(widen, int, signed char, for (int i = 0; i < n; i++) to[i] = from[i] * from[i])                                  \
    X(clamp, unsigned char, short, for (int i = 0; i < n; i++) to[i] = from[i] < 0 ? 0 : from[i] > 255 ? 255 : from[i]) \
    X(steady, unsigned, unsigned, for (int i = 0; i < n; i++) to[i] += from[2])                                        \
    X(distances, unsigned char, unsigned char, for (int i = 0; i < n; i++) sum += abs(to[i] - from[i]))                \
    X(products, short, short, for (int i = 0; i < n; i++) sum -= to[i] * from[i])                                      \
    X(greatest, unsigned, unsigned, for (int i = 0; i < n; i++) sum = from[i] > sum ? from[i] : sum)                   \
    X(count, char, char, for (int i = 0; i < n; i++) sum += to[i] < from[i])                                           \
    X(last, int, int, int seen = 0; for (int i = 0; i < n; i++) to[i] = seen = from[i] ^ i; sum += seen)               \
    X(two_loops, char, char, int i = 0; for (; i < n / 2; i++) sum += to[i]; for (; i < n; i++) to[i] += sum)          \
    X(wide_counter, char, char, for (int i = n - 1; i >= 0; i--) to[i] = from[i] + (i * 40503 >> 9))                   \
    X(byte_shift, char, char, for (int i = 0; i < n; i++) to[i] = (from[i] >> 3) * to[i] + (from[i] >> 9))             \
    X(floats, float, int, for (int i = 0; i < n; i++) to[i] = (from[i] >> 8) * 0.25f + 1)

#define TWINS(name, To, From, loop)                                                                                    \
    __attribute__((noipa)) unsigned name(char *a, char *b, int n) {                                                    \
        To *to = (To *)a;                                                                                              \
        From *from = (From *)b;                                                                                        \
        unsigned sum = 7;                                                                                              \
        loop;                                                                                                          \
        return sum;                                                                                                    \
    }                                                                                                                  \
    unsigned plain_##name(char *a, char *b, int n) {                                                                   \
        volatile To *to = (To *)a;                                                                                     \
        volatile From *from = (From *)b;                                                                               \
        unsigned sum = 7;                                                                                              \
        loop;                                                                                                          \
        return sum;                                                                                                    \
    }
LOOPS(TWINS)

typedef unsigned Loop(char *, char *, int);

static int agree(Loop *loop, Loop *plain, int step) {
    _Alignas(16) char one[640], other[640];
    for (int n = 0; n < 40; n++)
        for (int lead = -72; lead <= 72; lead += step) {
            for (int i = 0; i < 640; i++) one[i] = other[i] = (i * i * 29 + n * 11) >> 2 & (i % 4 == 3 ? 3 : 255);
            unsigned sum = loop(one + 128 + lead, one + 128, n);
            if (sum != plain(other + 128 + lead, other + 128, n) || memcmp(one, other, 640)) return 0;
        }
    return 1;
}

__attribute__((noipa)) int count_less(const float *values, int n) {
    int count = 0;
    for (int i = 0; i < n; i++) count += isless(values[i], 1.0f);
    return count;
}

int main(void) {
#define CHECK(name, To, From, loop)                                                                                    \
    if (!agree(name, plain_##name, sizeof(To))) return 1;
    LOOPS(CHECK)
    float values[16] = {NAN, 2};
    feclearexcept(FE_ALL_EXCEPT);
    return count_less(values, 16) != 14 || fetestexcept(FE_INVALID);
}
