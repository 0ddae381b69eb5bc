// A wide `_BitInt` becomes a float by one rounding, in the current mode. A float that is out of range saturates.
// not interpreted: it changes the rounding mode.
// flags: -std=gnu23 -frounding-math
#include <assert.h>
#include <fenv.h>
#include <float.h>

typedef _BitInt(1100) wide;
#define BIT(n) ((wide)1 << (n))
#define OPAQUE [[gnu::noipa]] static

OPAQUE _Float16 to_half(wide value) { return value; }
OPAQUE float to_float(wide value) { return value; }
OPAQUE double to_double(wide value) { return value; }
OPAQUE _Float128 to_quad(wide value) { return value; }
OPAQUE wide from_half(_Float16 value) { return value; }
OPAQUE _BitInt(200) to_signed(long double value) { return value; }
OPAQUE unsigned _BitInt(200) to_unsigned(float value) { return value; }

int main(void) {
    feclearexcept(FE_ALL_EXCEPT);
    assert(to_double(-BIT(1000)) == -0x1p1000 && to_signed(-0x1p199L) == -BIT(199) && !fetestexcept(FE_ALL_EXCEPT));

    // A tie goes to the even side, unless a far lower bit breaks it.
    assert(to_double(BIT(500) + BIT(447)) == 0x1p500 && fetestexcept(FE_INEXACT));
    assert(to_double(BIT(500) + BIT(447) + 1) == 0x1.0000000000001p500);
    assert(to_double(-BIT(500) - BIT(447) - 1) == -0x1.0000000000001p500);
    assert(to_double(-BIT(500) - BIT(447) + 1) == -0x1p500);
    assert(to_quad(BIT(500) + BIT(387) + 1) == 0x1.0000000000000000000000000001p500f128);
    assert(to_float(BIT(128) - BIT(103) - 1) == FLT_MAX && !fetestexcept(FE_OVERFLOW));
    assert(to_float(BIT(128) - BIT(103)) == __builtin_inff() && fetestexcept(FE_OVERFLOW));
    assert(to_half(2051) == 2052 && to_half(-BIT(300)) == -__builtin_inff() && from_half(-2.5f16) == -2);

    assert(to_signed(-0.9L) == 0 && to_unsigned(-0.9f) == 0 && to_signed(0x1.ffffffffffffffffp62L) == BIT(63));
    assert(to_signed(0x1p199L) == BIT(199) - 1 && to_signed(-0x1p9000L) == -BIT(199));
    assert(to_unsigned(__builtin_inff()) == BIT(200) - 1 && to_unsigned(-1) == 0);

    fesetround(FE_UPWARD);
    assert(to_double(BIT(500) + 1) == 0x1.0000000000001p500 && to_double(-BIT(500) - 1) == -0x1p500);
    fesetround(FE_TOWARDZERO);
    assert(to_double(1 - BIT(500)) == -0x1.fffffffffffffp499 && to_double(BIT(1050)) == DBL_MAX);
}
