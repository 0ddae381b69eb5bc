/* Intrinsics that version 1 holds as `asm`, and a feature that only one function has. */
#include "stored.h"
#include <smmintrin.h>

__attribute__((noipa, target("popcnt"))) int count_bits_by_attribute(unsigned long word) {
    return __builtin_popcountl(word);
}

__attribute__((noipa, target("sse4.2"))) static int reversed_signs(__m128i bytes) {
    __m128i reversal = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    __m128i reversed = _mm_shuffle_epi8(bytes, reversal);
    return _mm_movemask_epi8(_mm_adds_epi8(reversed, _mm_set1_epi8(-1)));
}

__attribute__((noipa)) static float least(__m128 a, __m128 b) { return _mm_cvtss_f32(_mm_min_ps(a, b)); }

int check_intrinsics(void) {
    return reversed_signs(_mm_setr_epi32(0x01010101, 0x80, 0, 0)) == 0x0fff && least(_mm_set1_ps(3), _mm_set1_ps(2)) == 2;
}
