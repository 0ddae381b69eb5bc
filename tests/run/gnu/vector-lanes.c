// Lanes are reached through subscripts, unions and casts, whatever the vector's size and however it is held.
#include <assert.h>
#include <fenv.h>

#define VECTOR(lane, size) lane __attribute__((vector_size(size)))
typedef VECTOR(int, 16) four_ints;
typedef VECTOR(int, 32) eight_ints;
typedef VECTOR(short, 8) four_shorts;
typedef VECTOR(char, 2) two_chars;
typedef VECTOR(float, 8) two_floats;
typedef VECTOR(__int128, 16) one_wide;
typedef VECTOR(__int128, 32) two_wides;
typedef VECTOR(long double, 32) two_extended;
typedef VECTOR(long double, 16) one_extended;

__attribute__((noipa)) static two_floats quotient(two_floats a, two_floats b) { return a / b; }
__attribute__((noipa)) static two_chars swapped(two_chars v) { return __builtin_shufflevector(v, v, 1, 0); }
__attribute__((noipa)) static eight_ints doubled(eight_ints v) { return v + v; }

static void through_unions(int one) {
    union {
        eight_ints whole;
        four_ints halves[2];
        unsigned char bytes[32];
        double reals[4];
    } u = {{one, 2, 3, 4, 5, 6, 7, 8}};
    u.halves[1] += u.halves[0];
    u.bytes[5] = one;
    u.reals[1] = 0;
    u.whole = doubled(u.whole);
    assert(u.whole[0] == 2 && u.whole[1] == 2 * 258 && u.whole[2] == 0 && u.halves[1][3] == 24 && u.bytes[16] == 12);
}

static void through_casts(int one) {
    four_shorts shorts = (four_shorts)(0x0004000300020000 + one);
    assert(shorts[0] == 1 && shorts[3] == 4 && (long)(shorts + shorts) == 0x0008000600040002);
    assert((short)swapped((two_chars){one, 2}) == 0x0102);
    assert((__int128)((four_ints){0, 0, one, 0}) == (__int128)1 << 64);
}

static void of_unequal_lengths(int one) {
    eight_ints eight = {one, 2, 3, 4, 5, 6, 7, 8};
    four_ints four = {10, 20, 30, 40 * one};
    four_ints picked = __builtin_shufflevector(four, eight, 3, 4, 11, -1);
    assert(picked[0] == 40 && picked[1] == 1 && picked[2] == 8);
}

static void of_wide_lanes(int one) {
    one_wide single = (one_wide){one} << 100;
    two_wides pair = (two_wides){single[0], -one} * 3;
    two_extended reals = __builtin_convertvector(pair, two_extended) / 2;
    assert(pair[0] >> 100 == 3 && (pair < 0)[1] == -1 && reals[1] == -1.5L);

    one_extended lone = {reals[1]};
    one_extended square = lone * lone;
    assert(square[0] == 2.25L);
}

// What the rest of the register holds must raise no exception.
static void of_two_floats(int one) {
    feclearexcept(FE_ALL_EXCEPT);
    two_floats halves = quotient((two_floats){one, 3}, (two_floats){2, 2 * one});
    assert(!fetestexcept(FE_ALL_EXCEPT) && halves[0] == 0.5f && halves[1] == 1.5f);
}

static void in_assembly(int one) {
    four_shorts v = {one, 2, 3, 4};
    __asm__("paddw %0, %0" : "+x"(v));
    __asm__("incq %0" : "+r"(v));
    assert(v[0] == 3 && v[3] == 8);
}

int main(int one, char **arguments) {
    through_unions(one);
    through_casts(one);
    of_unequal_lengths(one);
    of_wide_lanes(one);
    of_two_floats(one);
    in_assembly(one);
}
