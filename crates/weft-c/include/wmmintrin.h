/* AES and carry-less multiplication. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED
#include <emmintrin.h>

__WEFT_INTEGERS(aesenc_si128, "aesenc") __WEFT_INTEGERS(aesenclast_si128, "aesenclast")
__WEFT_INTEGERS(aesdec_si128, "aesdec") __WEFT_INTEGERS(aesdeclast_si128, "aesdeclast")
__WEFT_UNARY(__m128i, __m128i, aesimc_si128, "aesimc")
#define _mm_aeskeygenassist_si128(a, n) __WEFT_IMMEDIATE1(__m128i, "x", __m128i, "aeskeygenassist", a, n)
#define _mm_clmulepi64_si128(a, b, n) __WEFT_IMMEDIATE2(__m128i, __m128i, "x", "pclmulqdq", a, b, n)

#endif
