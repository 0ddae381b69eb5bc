/* Compiled with -mpopcnt. */
#include "stored.h"

__attribute__((noipa)) int count_bits(unsigned long word) { return __builtin_popcountl(word); }

__attribute__((noipa, target("no-popcnt"))) int count_bits_plainly(unsigned long word) {
    return __builtin_popcountl(word);
}

int check_features(void) { return count_bits(0xf0f) == 8 && count_bits_plainly(7) == 3 && count_bits_by_attribute(5) == 2; }
