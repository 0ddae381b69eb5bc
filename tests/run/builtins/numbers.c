#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define OPAQUE(type, value) ({ volatile type opaque = (value); opaque; })

#define CHECK_CLASSES(type, smallest) { \
    volatile type nan = NAN, infinite = -INFINITY, normal = smallest, subnormal = smallest / 2, zero = -0.0; \
    assert(isnan(nan) && !isnan(infinite) && isinf(infinite) == -1 && !isinf(nan) && !isfinite(nan) && isfinite(zero)); \
    assert(isnormal(normal) && !isnormal(subnormal) && !isnormal(infinite) && signbit(zero) && !signbit(normal)); \
    assert(fpclassify(nan) == FP_NAN && fpclassify(infinite) == FP_INFINITE && fpclassify(normal) == FP_NORMAL); \
    assert(fpclassify(subnormal) == FP_SUBNORMAL && fpclassify(zero) == FP_ZERO); \
    assert(isunordered(zero, nan) && !islessgreater(nan, zero) && isgreater(normal, zero) && islessequal(zero, zero)); \
}

int main(void) {
    CHECK_CLASSES(float, FLT_MIN)
    CHECK_CLASSES(double, DBL_MIN)
    CHECK_CLASSES(long double, LDBL_MIN)
    CHECK_CLASSES(_Float128, 0x1p-16382f128)
    assert(fabs(OPAQUE(double, -2)) == 2 && copysignf(3, OPAQUE(float, -0.0)) == -3 && labs(OPAQUE(long, -4)) == 4);

    assert(__builtin_clz(OPAQUE(unsigned, 1)) == 31 && __builtin_clzl(OPAQUE(long, 1L << 40)) == 23);
    assert(__builtin_ctzll(OPAQUE(long, 1L << 40)) == 40 && __builtin_popcount(OPAQUE(int, -2)) == 31);
    assert(__builtin_ffs(OPAQUE(int, 0)) == 0 && __builtin_ffsl(OPAQUE(long, 8)) == 4 && __builtin_parity(OPAQUE(int, 7)));
    assert(__builtin_clrsb(OPAQUE(int, -1)) == 31 && __builtin_clrsbl(OPAQUE(long, 1)) == 62);
    assert(__builtin_bswap16(OPAQUE(short, 0x1280)) == 0x8012 && __builtin_bswap64(OPAQUE(long, 1)) == 1UL << 56);
}
