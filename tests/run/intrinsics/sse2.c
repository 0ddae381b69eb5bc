#include <assert.h>
#include <emmintrin.h>
#include <string.h>

static int matches(const char *text, char wanted) {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)text), _mm_set1_epi8(wanted)));
}

static int holds(__m128i v, int a, int b, int c, int d) { return !memcmp(&v, (int[]){a, b, c, d}, sizeof v); }

int main(int one, char **argv) {
    assert(matches(&"xa..a...........a"[one], 'a') == 0x8009);

    __m128i v = _mm_set_epi32(4, -3, 2, one);
    assert(holds(_mm_shuffle_epi32(v, _MM_SHUFFLE(0, 1, 2, 3)), 4, -3, 2, 1) && holds(_mm_srli_si128(v, 8), -3, 4, 0, 0));
    assert(holds(_mm_slli_epi32(v, one), 2, 4, -6, 8) && holds(_mm_srai_epi32(v, 40), 0, 0, -1, 0));
    assert(holds(_mm_add_epi32(v, v), 2, 4, -6, 8) && _mm_extract_epi16(_mm_insert_epi16(v, -1, 7), 7) == 0xffff);
    assert(_mm_cvtsi128_si32(_mm_adds_epu8(_mm_set1_epi8(-2), _mm_set1_epi8(5))) == -1);

    __m128 f = _mm_mul_ps(_mm_cvtepi32_ps(v), _mm_set1_ps(1.5f));
    assert(holds(_mm_cvtps_epi32(f), 2, 3, -4, 6) && _mm_movemask_ps(_mm_cmpgt_ps(f, _mm_set1_ps(2))) == 10);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    assert(_MM_GET_ROUNDING_MODE() == _MM_ROUND_DOWN && _mm_cvtsd_si32(_mm_set_sd(one * 1.75)) == 1);
    assert(_mm_comilt_sd(_mm_sqrt_pd(_mm_set1_pd(4)), _mm_set_sd(2.5)));
}
