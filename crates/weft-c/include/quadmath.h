/* The interface of libquadmath: mathematics on __float128. Link with -lquadmath. */
#ifndef QUADMATH_H
#define QUADMATH_H

#include <stdlib.h>

typedef _Complex float __attribute__((__mode__(__TC__))) __complex128;

#define FLT128_MANT_DIG 113
#define FLT128_DIG 33
#define FLT128_MIN_EXP (-16381)
#define FLT128_MAX_EXP 16384
#define FLT128_MIN_10_EXP (-4931)
#define FLT128_MAX_10_EXP 4932
#define FLT128_MAX 0x1.ffffffffffffffffffffffffffffp+16383Q
#define FLT128_MIN 0x1p-16382Q
#define FLT128_DENORM_MIN 0x1p-16494Q
#define FLT128_EPSILON 0x1p-112Q
#define HUGE_VALQ __builtin_huge_valq()

#define M_Eq 0x1.5bf0a8b1457695355fb8ac404e7ap+1Q
#define M_LOG2Eq 0x1.71547652b82fe1777d0ffda0d23ap+0Q
#define M_LOG10Eq 0x1.bcb7b1526e50e32a6ab7555f5a68p-2Q
#define M_LN2q 0x1.62e42fefa39ef35793c7673007e6p-1Q
#define M_LN10q 0x1.26bb1bbb5551582dd4adac5705a6p+1Q
#define M_PIq 0x1.921fb54442d18469898cc51701b8p+1Q
#define M_PI_2q 0x1.921fb54442d18469898cc51701b8p+0Q
#define M_PI_4q 0x1.921fb54442d18469898cc51701b8p-1Q
#define M_1_PIq 0x1.45f306dc9c882a53f84eafa3ea6ap-2Q
#define M_2_PIq 0x1.45f306dc9c882a53f84eafa3ea6ap-1Q
#define M_2_SQRTPIq 0x1.20dd750429b6d11ae3a914fed7fep+0Q
#define M_SQRT2q 0x1.6a09e667f3bcc908b2fb1366ea95p+0Q
#define M_SQRT1_2q 0x1.6a09e667f3bcc908b2fb1366ea95p-1Q

#define __WEFT_QUAD_NOTHROW __attribute__((__nothrow__))

/* Trigonometric and hyperbolic functions */
extern __float128 sinq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 cosq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 tanq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 asinq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 acosq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 atanq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 sinhq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 coshq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 tanhq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 asinhq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 acoshq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 atanhq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 atan2q(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern void sincosq(__float128, __float128 *, __float128 *) __WEFT_QUAD_NOTHROW;

/* Powers and logarithms */
extern __float128 expq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 exp2q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 expm1q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 logq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 log2q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 log10q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 log1pq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 sqrtq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 cbrtq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 powq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 hypotq(__float128, __float128) __WEFT_QUAD_NOTHROW;

/* Special functions */
extern __float128 erfq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 erfcq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 lgammaq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 tgammaq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 j0q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 j1q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 y0q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 y1q(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 jnq(int, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 ynq(int, __float128) __WEFT_QUAD_NOTHROW;

/* Rounding and remainders */
extern __float128 ceilq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 floorq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 truncq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 roundq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 rintq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 nearbyintq(__float128) __WEFT_QUAD_NOTHROW;
extern long lrintq(__float128) __WEFT_QUAD_NOTHROW;
extern long lroundq(__float128) __WEFT_QUAD_NOTHROW;
extern long long llrintq(__float128) __WEFT_QUAD_NOTHROW;
extern long long llroundq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 fmodq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 remainderq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 remquoq(__float128, __float128, int *) __WEFT_QUAD_NOTHROW;
extern __float128 modfq(__float128, __float128 *) __WEFT_QUAD_NOTHROW;

/* Signs, exponents and classes */
extern __float128 fabsq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 logbq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 copysignq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 nextafterq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 fdimq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 fmaxq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 fminq(__float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 fmaq(__float128, __float128, __float128) __WEFT_QUAD_NOTHROW;
extern __float128 frexpq(__float128, int *) __WEFT_QUAD_NOTHROW;
extern __float128 ldexpq(__float128, int) __WEFT_QUAD_NOTHROW;
extern __float128 scalbnq(__float128, int) __WEFT_QUAD_NOTHROW;
extern __float128 scalblnq(__float128, long) __WEFT_QUAD_NOTHROW;
extern int ilogbq(__float128) __WEFT_QUAD_NOTHROW;
extern int finiteq(__float128) __WEFT_QUAD_NOTHROW;
extern int isinfq(__float128) __WEFT_QUAD_NOTHROW;
extern int isnanq(__float128) __WEFT_QUAD_NOTHROW;
extern int issignalingq(__float128) __WEFT_QUAD_NOTHROW;
extern int signbitq(__float128) __WEFT_QUAD_NOTHROW;
extern __float128 nanq(const char *) __WEFT_QUAD_NOTHROW;

/* Complex numbers */
extern __float128 cabsq(__complex128) __WEFT_QUAD_NOTHROW;
extern __float128 cargq(__complex128) __WEFT_QUAD_NOTHROW;
extern __float128 crealq(__complex128) __WEFT_QUAD_NOTHROW;
extern __float128 cimagq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 conjq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 cprojq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 csqrtq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 cexpq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 clogq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 clog10q(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 csinq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 ccosq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 ctanq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 casinq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 cacosq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 catanq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 csinhq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 ccoshq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 ctanhq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 casinhq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 cacoshq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 catanhq(__complex128) __WEFT_QUAD_NOTHROW;
extern __complex128 cexpiq(__float128) __WEFT_QUAD_NOTHROW;
extern __complex128 cpowq(__complex128, __complex128) __WEFT_QUAD_NOTHROW;

/* Text */
extern __float128 strtoflt128(const char *, char **) __WEFT_QUAD_NOTHROW;
extern int quadmath_snprintf(char *, size_t, const char *, ...) __WEFT_QUAD_NOTHROW;

#undef __WEFT_QUAD_NOTHROW

#endif
