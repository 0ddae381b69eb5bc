/* The type-generic macros. Their arguments are never constants, so the results are the library's in every build. */
#include <fenv.h>
#include <fpu_control.h>
#include <stdint.h>
#include <stdlib.h>
#include <tgmath.h>

#include "check.h"

static volatile int whole = 2;
static volatile float single = 0.75f;
static volatile double twice = 1.625;
static volatile long double extended = 0.3L;
static volatile _Float128 quadruple = 2.5;
static volatile float _Complex single_complex = 0.5f + 0.25if;
static volatile double _Complex twice_complex = 1.5 - 0.5i;
static volatile long double _Complex extended_complex = -0.25L + 2.0il;

static OPAQUE void show_number(const char *text, int size, _Float128 real, _Float128 imaginary) {
    char parts[2][64];
    strfromf128(parts[0], sizeof parts[0], "%a", real);
    strfromf128(parts[1], sizeof parts[1], "%a", imaginary);
    /* The sign of a new NaN is unspecified. */
    printf("%s: %d bytes, %s %s\n", text, size, real == real ? parts[0] : "nan", parts[1]);
}
#define NUMBER(call) ({ __auto_type result = call; show_number(#call, sizeof result, __real__ result, __imag__ result); })

#define REAL(f, ...)                            \
    NUMBER(f(whole, ##__VA_ARGS__));            \
    NUMBER(f(single, ##__VA_ARGS__));           \
    NUMBER(f(twice, ##__VA_ARGS__));            \
    NUMBER(f(extended, ##__VA_ARGS__));         \
    NUMBER(f(quadruple, ##__VA_ARGS__))
#define COMPLEX(f, ...)                         \
    REAL(f, ##__VA_ARGS__);                     \
    NUMBER(f(single_complex, ##__VA_ARGS__));   \
    NUMBER(f(twice_complex, ##__VA_ARGS__));    \
    NUMBER(f(extended_complex, ##__VA_ARGS__))
#define BINARY(f, ...) REAL(f, single, ##__VA_ARGS__); NUMBER(f(single, whole, ##__VA_ARGS__))
/* These round to a type that is narrower than that of their arguments. */
#define NARROWING(f, ...) NUMBER(f(whole, ##__VA_ARGS__)); NUMBER(f(twice, ##__VA_ARGS__)); NUMBER(f(extended, ##__VA_ARGS__))
#define NARROWING_N(f, ...) NUMBER(f((_Float64)twice, ##__VA_ARGS__)); NUMBER(f(quadruple, ##__VA_ARGS__))

static void of_one_argument(void) {
    COMPLEX(acos); COMPLEX(asin); COMPLEX(atan); COMPLEX(cos); COMPLEX(sin); COMPLEX(tan);
    COMPLEX(acosh); COMPLEX(asinh); COMPLEX(atanh); COMPLEX(cosh); COMPLEX(sinh); COMPLEX(tanh);
    COMPLEX(exp); COMPLEX(log); COMPLEX(log10); COMPLEX(sqrt); COMPLEX(fabs);
    COMPLEX(carg); COMPLEX(conj); COMPLEX(cproj); COMPLEX(cimag); COMPLEX(creal);
    REAL(expm1); REAL(log1p); REAL(logb); REAL(exp2); REAL(log2); REAL(cbrt);
    REAL(erf); REAL(erfc); REAL(tgamma); REAL(lgamma);
    REAL(ceil); REAL(floor); REAL(nearbyint); REAL(round); REAL(trunc); REAL(rint); REAL(roundeven);
    REAL(lrint); REAL(llrint); REAL(lround); REAL(llround); REAL(ilogb); REAL(llogb);
    REAL(nextdown); REAL(nextup);
#ifdef exp10
    REAL(exp10);
#endif
}

static void of_more_arguments(void) {
    int part;
    COMPLEX(pow, single);
    BINARY(atan2); BINARY(hypot); BINARY(fmod); BINARY(remainder); BINARY(copysign); BINARY(nextafter);
    BINARY(fdim); BINARY(fmax); BINARY(fmin); BINARY(fmaxmag); BINARY(fminmag);
    BINARY(fma, single); BINARY(remquo, &part); SHOW(part);
    REAL(frexp, &part); SHOW(part);
    REAL(ldexp, whole); REAL(scalbn, whole); REAL(scalbln, whole);
    NUMBER(nexttoward(single, extended)); NUMBER(nexttoward(whole, extended));
    NUMBER(scalb(single, (float)whole)); NUMBER(scalb(extended, whole));
    REAL(fromfp, FP_INT_UPWARD, 8); REAL(ufromfp, FP_INT_DOWNWARD, 8);
    REAL(fromfpx, FP_INT_TONEAREST, 8); REAL(ufromfpx, FP_INT_TOWARDZERO, 8);
#ifdef fmaximum
    BINARY(fmaximum); BINARY(fmaximum_num); BINARY(fmaximum_mag); BINARY(fmaximum_mag_num);
    BINARY(fminimum); BINARY(fminimum_num); BINARY(fminimum_mag); BINARY(fminimum_mag_num);
#endif
}

static void narrowing(void) {
#ifdef fadd
    NARROWING(fadd, twice); NARROWING(fsub, twice); NARROWING(fmul, twice); NARROWING(fdiv, twice);
    NARROWING(dadd, twice); NARROWING(dsub, twice); NARROWING(dmul, twice); NARROWING(ddiv, twice);
#endif
#ifdef f32add
    NARROWING_N(f32add, whole); NARROWING_N(f32sub, whole); NARROWING_N(f32mul, whole); NARROWING_N(f32div, whole);
    NARROWING_N(f64add, whole); NARROWING_N(f64sub, whole); NARROWING_N(f64mul, whole); NARROWING_N(f64div, whole);
    NARROWING_N(f32xadd, whole); NARROWING_N(f32xsub, whole); NARROWING_N(f32xmul, whole); NARROWING_N(f32xdiv, whole);
    NARROWING_N(f64xadd, whole); NARROWING_N(f64xsub, whole); NARROWING_N(f64xmul, whole); NARROWING_N(f64xdiv, whole);
#endif
#ifdef fsqrt
    NARROWING(fsqrt); NARROWING(dsqrt); NARROWING(ffma, twice, whole); NARROWING(dfma, twice, whole);
    NARROWING_N(f32sqrt); NARROWING_N(f64sqrt); NARROWING_N(f32xsqrt); NARROWING_N(f64xsqrt);
    NARROWING_N(f32fma, whole, whole); NARROWING_N(f64fma, whole, whole);
    NARROWING_N(f32xfma, whole, whole); NARROWING_N(f64xfma, whole, whole);
#endif
}

/* Of these tests, only `iseqsig` may raise an exception for a quiet NaN. */
#define CLASSIFY(type, least)                                                                            \
    for (int i = 0; i < 7; i++) {                                                                        \
        static const type values[] = {0, -0.0, -1.5, least, INFINITY, -INFINITY, NAN};                   \
        volatile type x = values[hidden(i)], one = 1;                                                    \
        feclearexcept(FE_ALL_EXCEPT);                                                                    \
        printf(#type " %d: %d %d %d %d %d %d", i, fpclassify(x), !!signbit(x), !!isfinite(x), !!isnormal(x), \
               !!isnan(x), isinf(x));                                                                    \
        printf(" %d %d %d %d", !!issignaling(x), !!issubnormal(x), !!iszero(x), !!iscanonical(x));       \
        printf(" %d %d %d %d %d %d\n", isgreater(x, one), isgreaterequal(x, one), isless(x, one),        \
               islessequal(x, one), islessgreater(x, one), isunordered(x, one));                         \
        SHOW(fetestexcept(FE_INVALID));                                                                  \
        SHOW(iseqsig(x, x));                                                                             \
    }

int main(void) {
    of_one_argument();
    of_more_arguments();
    narrowing();
    CLASSIFY(float, 0x1p-149f)
    CLASSIFY(double, 0x1p-1074)
    CLASSIFY(long double, 0x1p-16445L)
    CLASSIFY(_Float128, 0x1p-16494f128)

    NUMBER(CMPLX(-0.0, INFINITY)); NUMBER(CMPLXF(single, whole)); NUMBER(CMPLXL(extended, -0.0));
    NUMBER(CMPLXF32(single, 1)); NUMBER(CMPLXF64(twice, 1)); NUMBER(CMPLXF128(quadruple, 1));
    NUMBER(CMPLXF32X(twice, 1)); NUMBER(CMPLXF64X(extended, 1));

    fpu_control_t usual, changed;
    _FPU_GETCW(usual);
    changed = usual | _FPU_RC_ZERO;
    _FPU_SETCW(changed);
    NUMBER(rint(extended + 1.5L));
    _FPU_SETCW(usual);
    SHOW(usual);
}
