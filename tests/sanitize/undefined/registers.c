// A report must leave every value as it was, wherever that is kept.
#include <limits.h>

typedef double pair __attribute__((vector_size(16)));
volatile int one = 1;

__attribute__((noinline)) static int many_values(int seed, int most) {
    long a = seed + 1, b = seed + 2, c = seed + 3, d = seed + 4, e = seed + 5, f = seed + 6, g = seed + 7;
    long h = seed + 8, i = seed + 9, j = seed + 10, k = seed + 11, l = seed + 12, m = seed + 13, n = seed + 14;
    double real = seed * 0.5;
    long double extended = seed * 0.25L;
    pair lanes = {seed, 2 * seed};
    for (int round = 0; round < 3 * seed; round++) {
        a ^= b, b ^= c, c ^= d, d ^= e, e ^= f, f ^= g, g ^= h, h ^= i, i ^= j, j ^= k, k ^= l, l ^= m, m ^= n, n ^= a;
        lanes += lanes;
        extended = extended * 2 + (most + round < 0); // report: 2147483647 + 1 cannot
        real += 1;
    }
    long mixed = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h + i + j + k + l + m + n;
    return mixed + real * 2 + extended + lanes[0] + lanes[1];
}

__attribute__((no_sanitize("undefined"), optimize("wrapv"))) static int expected(int seed) {
    long v[14];
    for (int i = 0; i < 14; i++)
        v[i] = seed + 1 + i;
    for (int round = 0; round < 3; round++)
        for (int i = 0; i < 14; i++)
            v[i] ^= v[(i + 1) % 14];
    long mixed = 0;
    for (int i = 0; i < 14; i++)
        mixed += (i < 7 ? i + 1 : 1) * v[i];
    return mixed + 7 + 5 + 24;
}

int main(void) { return many_values(one, INT_MAX - 1 + one) != expected(one); }
