// An operation that the program does not reach raises nothing, in branches, loops and loops that could be vectorized.
// flags: -lm
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define KEPT __attribute__((noipa))
static volatile double sink;
static int failures;
#define QUIET(call) (feclearexcept(FE_ALL_EXCEPT), sink = (call), check(#call))
static void check(const char *call) {
    if (fetestexcept(FE_ALL_EXCEPT)) failures += puts(call) >= 0;
}

#define GUARDS(T, name)                                                                                   \
    KEPT int name##_to_int(T x) { return x < 100 ? (int)x : 0; }                                          \
    KEPT unsigned long name##_to_unsigned(int wanted, T x) { return wanted ? (unsigned long)x : 1; }      \
    KEPT int name##_from_int(int wanted, __int128 n, T x) { return wanted ? (T)n == x : 0; }              \
    KEPT int name##_compare(int wanted, T x, T y) { return wanted && x < y; }                             \
    KEPT int name##_second_bound(T x, T y) { return x > 0 && x < y; }                                     \
    KEPT int name##_after_quiet(T x) { return isgreater(x, 0) && x < 1; }                                 \
    KEPT int name##_chain(int n, T x) {                                                                   \
        if (n == 1) return 1;                                                                             \
        int below = x < 0;                                                                                \
        if (n == 3 || n == 5 || n == 7 || n == 9) return 1;                                               \
        return below;                                                                                     \
    }                                                                                                     \
    KEPT T name##_invariant(int n, const int *wanted, T a, T b) {                                         \
        T total = 0;                                                                                      \
        for (int i = 0; i < n; i++)                                                                       \
            if (wanted[i]) total += a * b + a / 3 + (float)a;                                             \
        return total;                                                                                     \
    }                                                                                                     \
    KEPT T name##_after_exit(int n, const int *wanted, T a) {                                             \
        T total = 0;                                                                                      \
        for (int i = 0; i < n && wanted[i]; i++) total += a / 3;                                          \
        return total;                                                                                     \
    }                                                                                                     \
    KEPT int name##_lanes(int n, int *restrict out, const T *in) {                                        \
        for (int i = 0; i < n; i++) out[i] = in[i] < 100 ? (int)in[i] : 7;                                \
        return out[0];                                                                                    \
    }                                                                                                     \
    static void name##_guards(void) {                                                                     \
        int none[19] = {0}, out[19];                                                                      \
        T large[19];                                                                                      \
        for (int i = 0; i < 19; i++) large[i] = 0x1p100;                                                  \
        QUIET(name##_to_int(0x1p100));                                                                    \
        QUIET(name##_to_unsigned(0, 0.5));                                                                \
        QUIET(name##_from_int(0, ~(unsigned __int128)0 / 3, 0));                                          \
        QUIET(name##_compare(0, NAN, 1));                                                                 \
        QUIET(name##_second_bound(-1, NAN));                                                              \
        QUIET(name##_after_quiet(NAN));                                                                   \
        QUIET(name##_chain(1, NAN));                                                                      \
        QUIET(name##_invariant(19, none, 1, INFINITY));                                                   \
        QUIET(name##_after_exit(19, none, 1));                                                            \
        QUIET(name##_after_exit(0, none, 1));                                                             \
        QUIET(name##_lanes(19, out, large));                                                              \
    }

GUARDS(float, single)
GUARDS(double, twice)
GUARDS(long double, extended)
GUARDS(_Float128, quad)

union cell { long number; double real; };
KEPT int is_zero(int is_real, union cell cell) { return is_real ? cell.real == 0 : cell.number == 0; }

KEPT float rounded_count(int n, const int *wanted, int count) {
    float total = 0;
    for (int i = 0; i < n; i++)
        if (wanted[i]) total += count;
    return total;
}

KEPT int after_clearing(double x) {
    int is_small = x < 1;
    feclearexcept(FE_ALL_EXCEPT);
    return is_small ? x > 0 : 0;
}

int main(void) {
    single_guards();
    twice_guards();
    extended_guards();
    quad_guards();
    QUIET(is_zero(0, (union cell){0x7ff0000000000001}));
    QUIET(rounded_count(4, (int[4]){0}, 0x7fffffff));
    QUIET(after_clearing(NAN));
    return failures;
}
