// flags: -O2 -mavx512f
#include <immintrin.h>

__m512 raising(__m512 a) { return _mm512_sqrt_round_ps(a, _MM_FROUND_TO_ZERO); } // error: argument 2 of '_mm512_sqrt_round_ps' must be one of the constants 4, 8, 9, 10, 11
__m512 directed(__m512 a) { return _mm512_max_round_ps(a, a, 9); } // error: must be one of the constants 4, 8
__m512 scaled(__m512i i, float *p) { return _mm512_i32gather_ps(i, p, 3); } // error: must be one of the constants 1, 2, 4, 8
__m256 shorter(__m256 a) { return _mm256_maskz_sqrt_ps(1, a); } // error: needs '-mavx512vl'
