// Operators and constants of type _Float16 keep the range and precision of float until a cast or an assignment.
#include <stdarg.h>

#define CHECK(condition) do { if (!(condition)) __builtin_abort(); } while (0)
#define IS_HALF(value) _Generic(value, _Float16: 1, default: 0)

volatile _Float16 big = 2048, one = 1, most = 65504, least = 0x1p-24f16;
volatile int odd = 2049;

static const float tenth = 0.1f16;
static const float rounded_tenth = (_Float16)0.1f16;
static const _Float16 sum = 2048.0f16 + 1.0f16 + 1.0f16;
enum { THREE = (int)3.5f16 };

static float as_parameter(_Float16 value) { return value; }
static _Float16 as_result(void) { return big + one; }

static float as_unnamed(int count, ...) {
    va_list rest;
    va_start(rest, count);
    float value = va_arg(rest, _Float16);
    va_end(rest);
    return value;
}

static void types(void) {
    _Static_assert(IS_HALF(big + one) && IS_HALF(big * 2) && IS_HALF(-(big / one)) && IS_HALF(0.1f16), "");
    _Static_assert(IS_HALF(odd ? big : 1) && IS_HALF((big + one) ?: one) && IS_HALF((odd, big + one)), "");
    _Static_assert(!IS_HALF(big + 1.0f) && sizeof(big + one) == 2 && sizeof(0.1if16) == 4, "");
    _Static_assert(IS_HALF(__real__(big * 1.0if16)), "");
}

static void kept(void) {
    CHECK(big + one == 2049 && big + one + one == 2050 && most * most / most == most);
    CHECK(-(big + one) == -2049 && +(big + one) == 2049);
    CHECK((int)(big + one) == 2049 && (double)(big + one) == 2049);
    CHECK(big != odd && big < odd && one * odd == 2049);
    CHECK((one ? big + one : one) == 2049 && (one ? odd : big) == 2049 && (1 ? big + one : one) == 2049);
    CHECK(((big + one) ?: one) == 2049 && (0.1f16 ?: one) == 0.1f);
    CHECK((odd, big + one) == 2049);
    CHECK(least * least && !!(least * least) && (_Bool)(least * least));
    CHECK(__builtin_isgreater(big + one, big));
    CHECK(tenth == 0.1f && sum == 2050 && THREE == 3);

    _Complex _Float16 z = big;
    CHECK(__real__(z + one) == 2049 && __imag__ ~(z * 1.0if16 + 1.0if16) == -2049);

    int whole = 2049;
    whole += one;
    CHECK(whole == 2050);
    _Float16 half = 1;
    half += big + one;
    CHECK(half == 2050);
}

static void rounded(void) {
    _Float16 stored = big + one;
    __auto_type inferred = big + one;
    CHECK(stored == 2048 && inferred == 2048 && (stored = big + one) == 2048);
    CHECK((_Float16)(big + one) == 2048 && (_Float16)(big + one) + one == 2049);
    CHECK(({ big + one; }) == 2048 && (_Float16){big + one} == 2048);
    CHECK(as_parameter(big + one) == 2048 && as_result() == 2048 && as_unnamed(1, big + one) == 2048);
    CHECK(++stored == 2048 && (stored += 1) == 2048);
    CHECK(rounded_tenth == 0x1.998p-4f && !(_Float16)(least * least));
    CHECK(__builtin_isinf(most + most) && __builtin_fabsf16(big + one) == 2048);
}

int main(void) {
    types();
    kept();
    rounded();
}
