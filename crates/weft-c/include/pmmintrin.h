/* SSE3. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED
#include <emmintrin.h>

__WEFT_BINARY(__m128, addsub_ps, "addsubps") __WEFT_BINARY(__m128d, addsub_pd, "addsubpd")
__WEFT_BINARY(__m128, hadd_ps, "haddps") __WEFT_BINARY(__m128d, hadd_pd, "haddpd")
__WEFT_BINARY(__m128, hsub_ps, "hsubps") __WEFT_BINARY(__m128d, hsub_pd, "hsubpd")
__WEFT_UNARY(__m128, __m128, moveldup_ps, "movsldup") __WEFT_UNARY(__m128, __m128, movehdup_ps, "movshdup")
__WEFT_UNARY(__m128d, __m128d, movedup_pd, "movddup")
#define _mm_loaddup_pd _mm_load1_pd
#define _mm_lddqu_si128 _mm_loadu_si128

#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) __WEFT_SET_CONTROL(_MM_DENORMALS_ZERO_MASK, bits)

#endif
