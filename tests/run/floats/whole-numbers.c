// Roundings that are written out give the library's bits in every mode, and only rint raises the inexact exception.
// flags: -frounding-math -fno-math-errno -lm
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noipa))
#define UNTRAPPED __attribute__((noipa, optimize("no-trapping-math")))

static void require(int holds, const char *name, long double x) {
    if (!holds) {
        printf("%s(%La) in mode %d\n", name, x, fegetround());
        exit(1);
    }
}

static int same(long double a, long double b) { return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b); }

#define CHECK(attributes, result, type, name, may_be_inexact)                                           \
    attributes result own_##name(type x) { return name(x); }                                            \
    KEPT void check_##name(type x) {                                                                    \
        result (*volatile library)(type) = name;                                                        \
        feclearexcept(FE_ALL_EXCEPT);                                                                   \
        volatile result found = own_##name(x);                                                          \
        int raised = fetestexcept(FE_ALL_EXCEPT);                                                       \
        require(raised == (may_be_inexact && islessgreater(found + 0.0L, x) ? FE_INEXACT : 0), #name, x);\
        require(same(found, library(x)), #name, x);                                                     \
    }

#define FAMILY(type, suffix)                                                                            \
    CHECK(KEPT, type, type, floor##suffix, 0)                                                           \
    CHECK(KEPT, type, type, ceil##suffix, 0)                                                            \
    CHECK(KEPT, type, type, trunc##suffix, 0)                                                           \
    CHECK(KEPT, type, type, rint##suffix, 1)                                                            \
    CHECK(KEPT, long, type, lrint##suffix, 1)                                                           \
    CHECK(UNTRAPPED, type, type, round##suffix, 0)                                                      \
    KEPT void check_all##suffix(type x) {                                                               \
        check_floor##suffix(x);                                                                         \
        check_ceil##suffix(x);                                                                          \
        check_trunc##suffix(x);                                                                         \
        check_rint##suffix(x);                                                                          \
        check_round##suffix(x);                                                                         \
        if (isless(fabs##suffix(x), 0x1p62))                                                            \
            check_lrint##suffix(x);                                                                     \
    }                                                                                                   \
    KEPT void check_near##suffix(type x) {                                                              \
        for (int sign = 0; sign < 2; sign++, x = -x) {                                                  \
            check_all##suffix(x);                                                                       \
            check_all##suffix(nextafter##suffix(x, 0));                                                 \
            check_all##suffix(nextafter##suffix(x, INFINITY));                                          \
        }                                                                                               \
    }

FAMILY(float, f)
FAMILY(double, )
FAMILY(long double, l)

static void check(long double x) {
    check_nearf(x);
    check_near(x);
    check_nearl(x);
}

int main(void) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    static const long double edges[] = {0, FLT_MIN, DBL_MIN, LDBL_MIN, FLT_MAX, DBL_MAX, LDBL_MAX, INFINITY, NAN};
    for (int mode = 0; mode < 4; mode++) {
        fesetround(modes[mode]);
        for (unsigned i = 0; i < sizeof edges / sizeof *edges; i++)
            check(edges[i]);
        for (long double power = 0.125; power < 0x1p70; power *= 2)
            for (int quarters = -6; quarters <= 6; quarters++)
                check(power + quarters * 0.25L);
    }
}
