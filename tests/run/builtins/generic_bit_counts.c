// `__builtin_clzg` and its kin count in the type of their operand, which is not promoted.
#include <assert.h>

_Static_assert(__builtin_clzg((unsigned char)1) == 7 && __builtin_ctzg(0u, -1) == -1, "constants are folded");

int main(void) {
    volatile unsigned char byte = 0x30;
    volatile short negative = -4;
    volatile unsigned __int128 high = (unsigned __int128)3 << 100;
    assert(__builtin_clzg(byte) == 2 && __builtin_ctzg(byte) == 4 && __builtin_parityg(byte) == 0);
    assert(__builtin_clrsbg(negative) == 13 && __builtin_ffsg(negative) == 3);
    assert(__builtin_clzg(high) == 26 && __builtin_ctzg(high) == 100 && __builtin_popcountg(high) == 2);

    unsigned operand = 0;
    int for_zero = 50;
    assert(__builtin_clzg(operand++, for_zero++) == 50 && __builtin_clzg(operand++, for_zero++) == 31);
    assert(operand == 2 && for_zero == 52);
}
