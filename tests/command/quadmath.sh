# The shipped quadmath.h fits libquadmath, and has the values of GCC's.
cat >quad.c <<'END'
#include <quadmath.h>
#include <stdio.h>

static void show(__float128 value) {
    char text[64];
    quadmath_snprintf(text, sizeof text, "%Qa", value);
    puts(text);
}

int main(void) {
    __float128 constants[] = {
        M_Eq, M_LOG2Eq, M_LOG10Eq, M_LN2q, M_LN10q, M_PIq, M_PI_2q, M_PI_4q, M_1_PIq, M_2_PIq, M_2_SQRTPIq, M_SQRT2q,
        M_SQRT1_2q, FLT128_MAX, FLT128_MIN, FLT128_DENORM_MIN, FLT128_EPSILON, HUGE_VALQ, FLT128_MANT_DIG, FLT128_DIG,
        FLT128_MIN_EXP, FLT128_MAX_EXP, FLT128_MIN_10_EXP, FLT128_MAX_10_EXP,
    };
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        show(constants[i]);

    __float128 x = strtoflt128("2.5", NULL);
    __complex128 root = csqrtq(-x);
    show(cimagq(root));
    show(cabsq(cpowq(root, conjq(cexpiq(x)))));
    show(jnq(2, x) + ldexpq(x, 3) + llroundq(x));
}
END
quiet weft -O2 -Wall -Wextra quad.c -lquadmath -o ours
gcc quad.c -lquadmath -o theirs
./ours >ours.txt
./theirs >theirs.txt
cmp ours.txt theirs.txt
