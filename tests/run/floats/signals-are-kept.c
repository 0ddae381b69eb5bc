// An operation whose result is known raises its exception all the same, and the classifying macros raise none.
// flags: -lm
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define KEPT __attribute__((noipa))
static volatile int sink;
static int failures;
#define RAISES(flags, test) (feclearexcept(FE_ALL_EXCEPT), sink = (test), check(flags, #test))
static void check(int flags, const char *test) {
    if (fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) != flags) failures += puts(test) >= 0;
}

#define TESTS(T, name)                                                                                    \
    KEPT int name##_above_all(T x) { return x > INFINITY; }                                               \
    KEPT int name##_branch(T x) { if (x < -INFINITY) return puts("never"); return 0; }                    \
    KEPT int name##_itself(T x) { return x < x; }                                                         \
    KEPT int name##_after_quiet(T x, T y) { return isless(x, y) + (x < y); }                              \
    KEPT int name##_known_false(T x) { return isless(x, 1) ? 2 : x < 0; }                                 \
    KEPT int name##_before_test(T x, T y) {                                                               \
        int is_less = x < y;                                                                              \
        int raised = fetestexcept(FE_INVALID);                                                            \
        if (is_less) puts("never");                                                                       \
        return raised;                                                                                    \
    }                                                                                                     \
    KEPT int name##_classes(T x) {                                                                        \
        return isless(x, 1) + islessequal(1, x) + isgreater(x, x) + islessgreater(x, 0) + isunordered(x, 0) \
               + isfinite(x) + isnormal(x) + isinf(x) + fpclassify(x) + (x == 1) + !x;                    \
    }                                                                                                     \
    static void name##_tests(void) {                                                                      \
        RAISES(FE_INVALID, name##_above_all(NAN));                                                        \
        RAISES(FE_INVALID, name##_branch(NAN));                                                           \
        RAISES(FE_INVALID, name##_itself(NAN));                                                           \
        RAISES(FE_INVALID, name##_after_quiet(NAN, 1));                                                   \
        RAISES(FE_INVALID, name##_known_false(NAN));                                                      \
        RAISES(FE_INVALID, name##_before_test(NAN, 1));                                                   \
        failures += !sink;                                                                                \
        RAISES(0, name##_classes(NAN));                                                                   \
        failures += sink != 1 + FP_NAN;                                                                   \
        volatile T result;                                                                                \
        T zero = 0, infinity = INFINITY;                                                                  \
        RAISES(FE_DIVBYZERO, (result = 1 / zero, 0));                                                     \
        RAISES(FE_INVALID, (result = zero * infinity, 0));                                                \
    }

TESTS(float, single)
TESTS(double, twice)
TESTS(long double, extended)
TESTS(_Float128, quad)

typedef float floats __attribute__((vector_size(16)));

int main(void) {
    single_tests();
    twice_tests();
    extended_tests();
    quad_tests();
    volatile double narrow;
    long double wide = 1e4000L;
    RAISES(FE_OVERFLOW, (narrow = wide, 0));
    double large = 1e300;
    RAISES(FE_OVERFLOW, (narrow = large * large, 0));
    volatile floats quotients;
    floats zeros = {0};
    RAISES(FE_INVALID, (quotients = zeros / zeros, 0));
    return failures;
}
