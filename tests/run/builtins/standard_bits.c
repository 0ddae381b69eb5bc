// The builtins behind `<stdbit.h>`, against loops over the bits.
// flags: -std=c23 -Wall -Wextra -Wconversion -Werror
#include <assert.h>

static_assert(__builtin_stdc_bit_ceil(5u) == 8 && __builtin_stdc_bit_ceil(0u) == 1 && __builtin_stdc_bit_floor(0ul) == 0);
static_assert(__builtin_stdc_leading_ones((unsigned char)0xe1) == 3 && __builtin_stdc_first_trailing_zero(~0u) == 0);
static_assert(_Generic(__builtin_stdc_bit_floor((unsigned short)9), unsigned short: 1));
static_assert(_Generic(__builtin_stdc_has_single_bit(2u), bool: 1) && _Generic(__builtin_stdc_bit_width(2ul), unsigned: 1));

#define CHECK(type, width, value)                                                                   \
    do {                                                                                            \
        type x = (type)(value), floor = 0, ceiling = 1;                                             \
        unsigned count[2] = {}, from_top[2] = {}, from_bottom[2] = {};                              \
        for (unsigned i = 0; i < width; i++) {                                                      \
            bool digit = (x >> i) % 2 != 0;                                                         \
            if (count[digit]++ == 0) from_bottom[digit] = i + 1;                                    \
            from_top[digit] = width - i;                                                            \
            if (digit) floor = (type)((type)1 << i);                                                \
            if (ceiling < x) ceiling = (type)(2 * ceiling);                                         \
        }                                                                                           \
        assert(__builtin_stdc_first_leading_zero(x) == from_top[0]);                                \
        assert(__builtin_stdc_first_leading_one(x) == from_top[1]);                                 \
        assert(__builtin_stdc_first_trailing_zero(x) == from_bottom[0]);                            \
        assert(__builtin_stdc_first_trailing_one(x) == from_bottom[1]);                             \
        assert(__builtin_stdc_leading_zeros(x) == (count[1] ? from_top[1] - 1 : width));            \
        assert(__builtin_stdc_leading_ones(x) == (count[0] ? from_top[0] - 1 : width));             \
        assert(__builtin_stdc_trailing_zeros(x) == (count[1] ? from_bottom[1] - 1 : width));        \
        assert(__builtin_stdc_trailing_ones(x) == (count[0] ? from_bottom[0] - 1 : width));         \
        assert(__builtin_stdc_count_zeros(x) == count[0] && __builtin_stdc_count_ones(x) == count[1]); \
        assert(__builtin_stdc_has_single_bit(x) == (count[1] == 1));                                \
        assert(__builtin_stdc_bit_width(x) == (count[1] ? width + 1 - from_top[1] : 0));            \
        assert(__builtin_stdc_bit_floor(x) == floor && __builtin_stdc_bit_ceil(x) == ceiling);      \
    } while (0)

int main(void) {
    for (int value = -4; value < 6; value++) {
        CHECK(unsigned char, 8, value);
        CHECK(unsigned long, 64, value * 0x30000000001);
        CHECK(unsigned _BitInt(3), 3, value);
        CHECK(unsigned _BitInt(130), 130, (unsigned _BitInt(130))value << (value & 1) * 70);
    }

    unsigned once = 3;
    assert(__builtin_stdc_bit_ceil(once++) == 4 && once == 4);
}
