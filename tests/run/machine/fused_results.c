// Each order of operands and signs gives what the library gives, as do the roundings to whole numbers.
// flags: -lm
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NEWER __attribute__((target("fma,movbe"), noinline))

static double (*volatile library_fma)(double, double, double) = fma;
static double (*volatile library[])(double) = {floor, ceil, trunc, rint, nearbyint};

static void expect(double found, double wanted) {
    if (memcmp(&found, &wanted, sizeof found) != 0)
        abort();
}

// Each operand in turn is the one that dies, or is in memory.
NEWER static void fuse(double a, double b, double c, const double *in, double *out) {
    out[0] = fma(a, b, c);
    out[1] = fma(-a, in[1], c);
    out[2] = fma(a, b, -in[2]);
    out[3] = fma(in[0], -b, -c);
    out[4] = fma(a, b, c + 1);
    out[5] = fma(a + 1, b, c);
    out[6] = fma(a, b + 1, c);
    out[7] = fma(a, 0.1, 0.3);
    out[8] = fma(a, a, a);
}

NEWER static void round_all(double x, double *out) {
    out[0] = floor(x);
    out[1] = ceil(x);
    out[2] = trunc(x);
    out[3] = rint(x);
    out[4] = nearbyint(x);
}

// Fused, the sum is just above zero for 10, though a rounded product would give zero. The test must see the same.
NEWER static int is_consistent(unsigned n, volatile double *seen) {
    if (n > 10)
        return 1;
    double sum = n * 0.1 - 1;
    *seen = sum;
    return (sum > 0) == (*seen > 0);
}

NEWER static unsigned long reverse(unsigned long *to, const unsigned *from) {
    *to = __builtin_bswap64(*to + 1);
    return __builtin_bswap32(*from);
}

static void check_fused(double a, double b, double c) {
    double in[] = {a, b, c};
    double out[9];
    fuse(a, b, c, in, out);
    expect(out[0], library_fma(a, b, c));
    expect(out[1], library_fma(-a, b, c));
    expect(out[2], library_fma(a, b, -c));
    expect(out[3], library_fma(a, -b, -c));
    expect(out[4], library_fma(a, b, c + 1));
    expect(out[5], library_fma(a + 1, b, c));
    expect(out[6], library_fma(a, b + 1, c));
    expect(out[7], library_fma(a, 0.1, 0.3));
    expect(out[8], library_fma(a, a, a));
}

static void check_rounded(double x) {
    double out[5];
    round_all(x, out);
    for (int i = 0; i < 5; i++)
        expect(out[i], library[i](x));
}

int main(void) {
    if (!__builtin_cpu_supports("fma"))
        return 0;

    static volatile double numbers[] = {0.0, -0.0, 0.1, -2.5, 3.5, 10, -1, 1e17};
    for (int i = 0; i < 8 * 8 * 8; i++)
        check_fused(numbers[i % 8], numbers[i / 8 % 8], numbers[i / 64]);
    for (int i = 0; i < 16; i++) {
        fesetround(i < 8 ? FE_UPWARD : FE_TONEAREST);
        check_rounded(numbers[i % 8]);
    }

    volatile double seen;
    volatile unsigned ten = 10;
    unsigned long word = 0x0102030405060707;
    unsigned half = 0xa1b2c3d4;
    return !is_consistent(ten, &seen) || reverse(&word, &half) != 0xd4c3b2a1 || word != 0x0807060504030201;
}
