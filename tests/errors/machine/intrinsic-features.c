// flags: -O2
#include <smmintrin.h>

__attribute__((target("ssse3"))) __m128i by_attribute(__m128i a) { return _mm_shuffle_epi8(a, a); }
static inline __m128i unused(__m128i a) { return _mm_shuffle_epi8(a, a); }
__m128i never(__m128i a) { return 0 ? _mm_shuffle_epi8(a, a) : a; }

static const int is_enabled = 0;
static inline __m128i helper(__m128i a) { return _mm_shuffle_epi8(a, a); }
__m128i through_helper(__m128i a) { return is_enabled ? helper(a) : a; }
__m128i by_constant(__m128i a) { return is_enabled ? _mm_min_epi32(a, a) : a; }

#pragma GCC push_options
#pragma GCC target("sse4.2")
unsigned by_pragma(unsigned a) { return _mm_crc32_u32(a, a); }
#pragma GCC pop_options

unsigned folds(void) { return _mm_crc32_u32(1, 2); } // error: needs '-mcrc32'

__m128i lacking(__m128i a) {
    a = _mm_shuffle_epi8(a, a); // error: '_mm_shuffle_epi8' needs '-mssse3'
    return _mm_min_epi32(a, a); // error: needs '-msse4.1'
}
