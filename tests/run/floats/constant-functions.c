// Calls and complex arithmetic on constants are correctly rounded, in static initializers and in code alike.
// flags: -lm
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <stdio.h>

static int failures;

#define IS(expression, expected)                                                   \
    do {                                                                           \
        static const volatile __typeof__(expression) initialized = (expression);   \
        volatile __typeof__(expression) computed = (expression);                   \
        if (initialized != (expected) || computed != (expected)) failures += puts(#expression) >= 0; \
    } while (0)

static inline double side_of(double volume) { return cbrt(volume); }

int main(void) {
    IS(cbrt(3375.0), 0x1.ep+3);
    IS(__builtin_powi(1.1, 13), 0xd.cf202f6af65cp-2);
    IS(__builtin_powif(1.1f, 100), 0xd.75292p+10f);
    IS(__builtin_powil(-2, -3), -0.125L);
    IS(log10(11.0), 0x1.0a98b6050c56fp+0);
    IS(log10(1000.0), 0x1.8p+1);
    IS(powf(1.1f, 30), 0x1.1730ccp+4);
    IS(pow(9, 0.5), 0x1.8p+1);
    IS(sin(1e22), -0x1.b453ab76bf397p-1);
    IS(expl(1), 0x1.5bf0a8b145769536p+1L);
    IS(acosl(-1), 0x1.921fb54442d1846ap+1L);
    IS(atan2f(-0.0f, -1), -0x1.921fb6p+1);
    IS(hypot(3e200, 4e200), 0x1.a20df0dcd3afp+666);
    IS(fma(0.1, 10, -1), 0x1p-54);
    IS(ldexp(3, -1074), 0x1.8p-1073);
    IS(erf(0.5), 0x1.0a7ef5c18edd2p-1);
    IS(erfc(25), 0x1.cbcb3935e8707p-908);
    IS(tgamma(-2.5), -0x1.e3ff812e32183p-1);
    IS(tgammal(21), 0x1.0e1b3be415ap+61L);
    IS(j0(2.5), -0x1.8c5c2232cff3cp-5);
    IS(j1(1e30), 0x1.4840ff3a4713ap-51);
    IS(yn(3, 0.25), -0x1.48842567299a2p+8);
    IS(fmod(-7.5, 2), -0x1.8p+0);
    IS(lround(-2.5), -0x1.8p+1);
    IS(nextafterf(1, 0), 0x1.fffffep-1);
    IS(sqrtf128(2), 0x1.6a09e667f3bcc908b2fb1366ea95p+0f128);
    IS(csqrt(-4), 0x0p+0 + 0x1p+1 * I);
    IS(cexp(1 + 2 * I), -0x1.21969c4953cd1p+0 + 0x1.3c618a2274afdp+1 * I);
    IS(cacos(2), 0x0p+0 - 0x1.5124271980435p+0 * I);
    IS(cpow(I, 2), -0x1p+0);
    IS(cabs(1 + I), 0x1.6a09e667f3bcdp+0);
    IS((0.1 + 0.7 * I) / (0.3 - 1.9 * I), -0x1.67c8a60dd67c9p-2 + 0x1.bacf914c1badp-4 * I);
    IS((3e30f + 1e30f * I) / (1e30f - 2e30f * I), 0x1.999996p-3 + 0x1.666666p+0 * I);
    IS(1 / (1e-200 + 3e-200 * I), 0x1.0b8e0acac4eafp+661 - 0x1.9155103027606p+662 * I);
    IS((0.1L + 0.7L * I) * (0.7L + 0.1L * I), 0x0p+0L + 0x1.fffffffffffffffep-2L * I);

    static const double complex negated = 1.0 - CMPLX(2.0, 0.0);
    static const double complex infinite = CMPLX(INFINITY, NAN) * CMPLX(1.0, 1.0);
    static const double complex vanishing = CMPLX(1.0, 1.0) / CMPLX(INFINITY, NAN);
    failures += !signbit(cimag(negated)) + !isinf(creal(infinite)) + (vanishing != 0);

    static const _Complex int quotient = (17 + 4i) / (3 + 5i);
    volatile _Complex int divisor = 3 + 5i;
    failures += quotient != (17 + 4i) / divisor;
#ifdef __OPTIMIZE__
    failures += side_of(3375) != 15;
#endif
    return failures;
}
