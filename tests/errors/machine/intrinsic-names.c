// flags: -Werror=implicit-function-declaration
void early(void) { _mm_pause(); } // error: implicit declaration
#include <emmintrin.h>
__m128i other_header(__m128i a) { return _mm_abs_epi8(a); } // error: implicit declaration
void internal(unsigned *p) { add_carry32(1, 1, p); } // error: implicit declaration
__m128i too_few(__m128i a) { return _mm_add_epi8(a); } // error: too few arguments
__m128i wrong_type(__m128i a, __m128 b) { return _mm_add_epi8(a, b); } // error: incompatible type
#pragma weft intrinsics "nonesuch" // error: no header of intrinsics named 'nonesuch'
