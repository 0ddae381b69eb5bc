// Nothing that depends on the rounding mode is merged, folded or moved across a change of it.
// flags: -frounding-math -lm
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define KEPT __attribute__((noipa))
typedef double pair __attribute__((vector_size(16)));
static __attribute__((noinline)) double third(double x) { return x / 3; }
static __attribute__((noinline, const)) double seventh(double x) { return x / 7; }

#define DIFFERS(name, expression)                                                     \
    KEPT int name##_merged(double x, float f, long n) {                               \
        fesetround(FE_UPWARD);                                                        \
        __auto_type upper = (expression);                                             \
        fesetround(FE_DOWNWARD);                                                      \
        __auto_type lower = (expression);                                             \
        fesetround(FE_TONEAREST);                                                     \
        return n == 0 ? 2 : upper > lower;                                            \
    }                                                                                 \
    KEPT int name##_hoisted(double x, float f, long n, int trips) {                   \
        __typeof__(expression) bounds[2];                                             \
        fesetround(FE_UPWARD);                                                        \
        for (int i = 0; i < trips; i++) {                                             \
            bounds[i] = (expression);                                                 \
            fesetround(FE_DOWNWARD);                                                  \
        }                                                                             \
        fesetround(FE_TONEAREST);                                                     \
        return bounds[0] > bounds[1];                                                 \
    }

#define EACH(DO)                                                                                      \
    DO(sum, x + 1) DO(single, f / 3) DO(extended, x / 3.0L) DO(quad, x / (_Float128)3) DO(narrowed, (float)x) \
    DO(from_long, (double)n) DO(from_unsigned, (float)(unsigned long)-n) DO(root, sqrt(x)) DO(fused, fma(x, x, 1)) \
    DO(whole, rint(x)) DO(near, nearbyint(x)) DO(to_long, lrint(x)) DO(inferred, third(x)) DO(declared, seventh(x)) \
    DO(lanes, ((pair){x, x} / 3)[1]) DO(constant, 1.0 / 3) DO(constant_call, sqrt(2)) DO(constant_fused, fma(0.1, 0.1, 1)) \
    DO(constant_whole, rint(0.5)) DO(constant_complex, creal((0.1 + I) * (0.1 + 0 * I)))
EACH(DIFFERS)

KEPT float narrowed_later(float a, float b) {
    fesetround(FE_UPWARD);
    double sum = (double)a + b;
    fesetround(FE_DOWNWARD);
    return sum;
}

KEPT void stored_later(long double x, float *place) {
    fesetround(FE_UPWARD);
    float narrow = x;
    fesetround(FE_DOWNWARD);
    *place = narrow;
}

static const double in_initializer = sqrt(fabs(-1.0 / 3));

int main(void) {
    int failures = 0;
#define CHECK(name, expression) \
    if (!name##_merged(0.1, 1, 0x100000000000001) || !name##_hoisted(0.1, 1, 0x100000000000001, 2)) failures += puts(#name) >= 0;
    EACH(CHECK)
    float stored;
    stored_later(1 + 0x1p-60L, &stored);
    failures += stored == 1;
    return failures + (narrowed_later(1, -0x1p-100f) != 1) + (in_initializer != 0x1.279a74590331cp-1);
}
