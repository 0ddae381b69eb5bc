// flags: -O2
#include <emmintrin.h>

__m128i variable(__m128i a, int n) { return _mm_shuffle_epi32(a, n); } // error: argument 2 of '_mm_shuffle_epi32' must be a constant
int too_large(__m128i a) { return _mm_extract_epi16(a, 8); } // error: must be a constant from 0 to 7

static inline __attribute__((always_inline)) int lane(__m128i a, int n) { return n < 8 ? _mm_extract_epi16(a, n) : 0; }
int inlined(__m128i a) { return lane(a, 3) + lane(a, 9); }
