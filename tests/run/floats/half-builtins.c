// The builtins on _Float16.
#define CHECK(condition) do { if (!(condition)) __builtin_abort(); } while (0)
#define CLASS(number) __builtin_fpclassify('n', 'i', 'N', 's', 'z', number)

static const _Float16 root = __builtin_sqrtf16(2.25f16);
static const _Float16 negative = __builtin_copysignf16(__builtin_fabsf16(-0.1f16), -1);

static unsigned bits(_Float16 number) {
    union { _Float16 number; unsigned short bits; } both = {number};
    return both.bits;
}

int main(void) {
    CHECK(bits(__builtin_inff16()) == 0x7c00 && bits(__builtin_huge_valf16()) == 0x7c00);
    CHECK(bits(__builtin_nanf16("3")) == 0x7e03 && bits(__builtin_nansf16("3")) == 0x7c03);
    CHECK(root == 1.5 && negative == -0x1.998p-4 && __builtin_constant_p(0.1f16));

    volatile _Float16 normal = 0x1p-14, subnormal = 0x1.ff8p-15, zero = -0.0, infinite = -__builtin_inff16();
    volatile _Float16 nan = __builtin_nanf16("");
    CHECK(CLASS(normal) == 'N' && CLASS(subnormal) == 's' && CLASS(zero) == 'z');
    CHECK(CLASS(infinite) == 'i' && CLASS(nan) == 'n' && CLASS(1e-5f16) == 's');
    CHECK(__builtin_isnormal(normal) && !__builtin_isnormal(subnormal) && !__builtin_isfinite(infinite));
    CHECK(__builtin_isinf_sign(infinite) == -1 && __builtin_signbit(zero) && !__builtin_signbit(normal));
    CHECK(__builtin_isunordered(nan, zero) && __builtin_isless(infinite, zero) && !__builtin_islessgreater(zero, -zero));

    volatile _Float16 x = -2.5;
    CHECK(__builtin_fabsf16(x) == 2.5 && __builtin_copysignf16(3, x) == -3);
    CHECK(__builtin_floorf16(x) == -3 && __builtin_ceilf16(x) == -2 && __builtin_truncf16(x) == -2);
    CHECK(__builtin_roundf16(x) == -3 && __builtin_rintf16(x) == -2 && __builtin_nearbyintf16(x) == -2);
    CHECK(__builtin_fminf16(x, 1) == x && __builtin_fmaxf16(x, nan) == x && __builtin_sqrtf16(-x) == 0x1.94cp0);
    CHECK(__builtin_roundevenf16(x) == -2);

    // The product is halfway, and a float would lose the addend that decides.
    volatile _Float16 three = 3;
    CHECK(__builtin_fmaf16(three, 683, 0x1p-24) == 2050);
}
