// Conversions from and to _Float16 round once, and agree with those of constants.
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <float.h>

#define CHECK(condition) do { if (!(condition)) __builtin_abort(); } while (0)

typedef float moded __attribute__((mode(HF)));
typedef _Complex float complex_moded __attribute__((mode(HC)));
_Static_assert(_Generic((moded)0, _Float16: 1) && _Generic((complex_moded)0, _Complex _Float16: 1), "");
_Static_assert(sizeof(_Float16) == 2 && _Alignof(_Complex _Float16) == 2 && FLT16_MANT_DIG == 11, "");

static unsigned bits(_Float16 number) {
    union { _Float16 number; unsigned short bits; } both = {number};
    return both.bits;
}

#define ROUNDS(type, value, wanted) do { \
    static const _Float16 initial = (type)(value); \
    volatile type variable = (value); \
    CHECK(bits(initial) == wanted && bits((type)(value)) == wanted && bits(variable) == wanted); \
} while (0)

#define WIDENS(value, type, wanted) do { \
    volatile _Float16 variable = (value); \
    CHECK((type)variable == (wanted) && (type)(_Float16)(value) == (wanted)); \
} while (0)

int main(void) {
    // Halfway, and above it by less than the next narrower type can tell.
    ROUNDS(float, 0x1.002p0f, 0x3c00);
    ROUNDS(float, 0x1.006p0f, 0x3c02);
    ROUNDS(double, 0x1.0020000000001p0, 0x3c01);
    ROUNDS(long double, 0x1.0020000000000002p0L, 0x3c01);
    ROUNDS(_Float128, 0x1.002000000000000000000000001p0f128, 0x3c01);
    ROUNDS(_Complex double, 0x1.0020000000001p0 + 3i, 0x3c01);
    ROUNDS(double, 0x1p-25, 0);
    ROUNDS(double, -0x1.0000000000001p-25, 0x8001);
    ROUNDS(double, 65519.999999999, 0x7bff);
    ROUNDS(float, 65520, 0x7c00);

    ROUNDS(_Bool, 1, 0x3c00);
    ROUNDS(signed char, -128, 0xd800);
    ROUNDS(short, -2051, 0xe802);
    ROUNDS(unsigned short, 65519, 0x7bff);
    ROUNDS(unsigned, -1, 0x7c00);
    ROUNDS(long, -65520, 0xfc00);
    ROUNDS(unsigned long, 2049, 0x6800);
    ROUNDS(unsigned __int128, -1, 0x7c00);

    WIDENS(-2.75, short, -2);
    WIDENS(FLT16_MAX, unsigned short, 65504);
    WIDENS(-FLT16_MAX, __int128, -65504);
    WIDENS(-0.0, _Bool, 0);
    WIDENS(FLT16_TRUE_MIN, _Bool, 1);
    WIDENS(FLT16_TRUE_MIN, double, 0x1p-24);
    WIDENS(FLT16_MIN, long double, 0x1p-14);
    WIDENS(FLT16_EPSILON, _Float128, 0x1p-10);
    WIDENS(-3, _Complex int, -3);

    volatile _Float16 minus_zero = -0.0, nan = __builtin_nanf16(""), minus_two = -2, minus_one = -1;
    CHECK(!minus_zero && minus_zero == (_Float16)0 && bits(-minus_zero) == 0);
    CHECK(nan && nan != nan && !(nan < minus_one) && minus_two < minus_one);
    volatile _Complex _Float16 zero = __builtin_complex(minus_zero, minus_zero);
    CHECK(!zero && !(_Bool)zero);
}
