/* SSSE3. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED
#include <pmmintrin.h>

__WEFT_INTEGERS(hadd_epi16, "phaddw") __WEFT_INTEGERS(hsub_epi16, "phsubw")
__WEFT_INTEGERS(hadd_epi32, "phaddd") __WEFT_INTEGERS(hsub_epi32, "phsubd")
__WEFT_INTEGERS(hadds_epi16, "phaddsw") __WEFT_INTEGERS(hsubs_epi16, "phsubsw")
__WEFT_INTEGERS(maddubs_epi16, "pmaddubsw") __WEFT_INTEGERS(mulhrs_epi16, "pmulhrsw")
__WEFT_INTEGERS(shuffle_epi8, "pshufb") __WEFT_INTEGERS(sign_epi8, "psignb")
__WEFT_INTEGERS(sign_epi16, "psignw") __WEFT_INTEGERS(sign_epi32, "psignd")
__WEFT_UNARY(__m128i, __m128i, abs_epi8, "pabsb") __WEFT_UNARY(__m128i, __m128i, abs_epi16, "pabsw")
__WEFT_UNARY(__m128i, __m128i, abs_epi32, "pabsd")
#define _mm_alignr_epi8(a, b, n) __WEFT_IMMEDIATE2(__m128i, __m128i, "x", "palignr", a, b, n)

#endif
