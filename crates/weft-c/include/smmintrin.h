/* SSE4.1 and SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED
#include <tmmintrin.h>
#include <x86gprintrin.h>

__WEFT_INTEGERS(cmpeq_epi64, "pcmpeqq") __WEFT_INTEGERS(cmpgt_epi64, "pcmpgtq")
__WEFT_INTEGERS(min_epi8, "pminsb") __WEFT_INTEGERS(max_epi8, "pmaxsb")
__WEFT_INTEGERS(min_epu16, "pminuw") __WEFT_INTEGERS(max_epu16, "pmaxuw")
__WEFT_INTEGERS(min_epi32, "pminsd") __WEFT_INTEGERS(max_epi32, "pmaxsd")
__WEFT_INTEGERS(min_epu32, "pminud") __WEFT_INTEGERS(max_epu32, "pmaxud")
__WEFT_INTEGERS(mullo_epi32, "pmulld") __WEFT_INTEGERS(mul_epi32, "pmuldq")
__WEFT_INTEGERS(packus_epi32, "packusdw")
__WEFT_UNARY(__m128i, __m128i, cvtepi8_epi16, "pmovsxbw") __WEFT_UNARY(__m128i, __m128i, cvtepu8_epi16, "pmovzxbw")
__WEFT_UNARY(__m128i, __m128i, cvtepi8_epi32, "pmovsxbd") __WEFT_UNARY(__m128i, __m128i, cvtepu8_epi32, "pmovzxbd")
__WEFT_UNARY(__m128i, __m128i, cvtepi8_epi64, "pmovsxbq") __WEFT_UNARY(__m128i, __m128i, cvtepu8_epi64, "pmovzxbq")
__WEFT_UNARY(__m128i, __m128i, cvtepi16_epi32, "pmovsxwd") __WEFT_UNARY(__m128i, __m128i, cvtepu16_epi32, "pmovzxwd")
__WEFT_UNARY(__m128i, __m128i, cvtepi16_epi64, "pmovsxwq") __WEFT_UNARY(__m128i, __m128i, cvtepu16_epi64, "pmovzxwq")
__WEFT_UNARY(__m128i, __m128i, cvtepi32_epi64, "pmovsxdq") __WEFT_UNARY(__m128i, __m128i, cvtepu32_epi64, "pmovzxdq")
__WEFT_UNARY(__m128i, __m128i, minpos_epu16, "phminposuw")
__WEFT_INLINE __m128i _mm_stream_load_si128(__m128i *__p) {
    __m128i __r;
    __asm__("movntdqa %1, %0" : "=x"(__r) : "m"(*__p));
    return __r;
}

__WEFT_FLAG(__m128i, testz_si128, "ptest", "e") __WEFT_FLAG(__m128i, testc_si128, "ptest", "b")
__WEFT_FLAG(__m128i, testnzc_si128, "ptest", "a")
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))

#define __WEFT_BLEND(T, name, text) \
    __WEFT_INLINE T _mm_##name(T __a, T __b, T __mask) { \
        __asm__(text " %2, %1, %0" : "+x"(__a) : "x"(__b), "Yz"(__mask)); \
        return __a; \
    }
__WEFT_BLEND(__m128i, blendv_epi8, "pblendvb")
__WEFT_BLEND(__m128, blendv_ps, "blendvps")
__WEFT_BLEND(__m128d, blendv_pd, "blendvpd")
#define _mm_blend_epi16(a, b, n) __WEFT_IMMEDIATE2(__m128i, __m128i, "x", "pblendw", a, b, n)
#define _mm_blend_ps(a, b, n) __WEFT_IMMEDIATE2(__m128, __m128, "x", "blendps", a, b, n)
#define _mm_blend_pd(a, b, n) __WEFT_IMMEDIATE2(__m128d, __m128d, "x", "blendpd", a, b, n)
#define _mm_dp_ps(a, b, n) __WEFT_IMMEDIATE2(__m128, __m128, "x", "dpps", a, b, n)
#define _mm_dp_pd(a, b, n) __WEFT_IMMEDIATE2(__m128d, __m128d, "x", "dppd", a, b, n)
#define _mm_mpsadbw_epu8(a, b, n) __WEFT_IMMEDIATE2(__m128i, __m128i, "x", "mpsadbw", a, b, n)
#define _mm_insert_ps(a, b, n) __WEFT_IMMEDIATE2(__m128, __m128, "x", "insertps", a, b, n)
#define _mm_insert_epi8(a, b, n) __WEFT_IMMEDIATE2(__m128i, int, "r", "pinsrb", a, b, n)
#define _mm_insert_epi32(a, b, n) __WEFT_IMMEDIATE2(__m128i, int, "r", "pinsrd", a, b, n)
#define _mm_insert_epi64(a, b, n) __WEFT_IMMEDIATE2(__m128i, long long, "r", "pinsrq", a, b, n)
#define _mm_extract_epi8(a, n) __WEFT_IMMEDIATE1(int, "r", __m128i, "pextrb", a, n)
#define _mm_extract_epi32(a, n) __WEFT_IMMEDIATE1(int, "r", __m128i, "pextrd", a, n)
#define _mm_extract_epi64(a, n) __WEFT_IMMEDIATE1(long long, "r", __m128i, "pextrq", a, n)
#define _mm_extract_ps(a, n) __WEFT_IMMEDIATE1(int, "r", __m128, "extractps", a, n)
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_EXTRACT_FLOAT(result, a, n) ((result) = ((__v4sf)(a))[n])
#define _MM_PICK_OUT_PS(a, n) _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(n, 0, 0x0e))

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, n) __WEFT_IMMEDIATE1(__m128, "x", __m128, "roundps", a, n)
#define _mm_round_ss(a, b, n) __WEFT_IMMEDIATE2(__m128, __m128, "x", "roundss", a, b, n)
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_round_pd(a, n) __WEFT_IMMEDIATE1(__m128d, "x", __m128d, "roundpd", a, n)
#define _mm_round_sd(a, b, n) __WEFT_IMMEDIATE2(__m128d, __m128d, "x", "roundsd", a, b, n)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

/* String comparisons: `form` is `i` for an index or `m` for a mask, which comes in the register `out`. */
#define __WEFT_STRINGS(R, out, form, flag, pick, text, a, la, b, lb, n) \
    __extension__({ \
        R __r; \
        int __flag; \
        __asm__("pcmp" text "str" form " %4, %3, %2" : "=" out(__r), "=@cc" flag(__flag) \
                : "x"((__m128i)(a)), "x"((__m128i)(b)), "n"((n) & 255), "a"((int)(la)), "d"((int)(lb))); \
        pick; \
    })
#define __WEFT_STRINGS_FLAG(flag, text, a, la, b, lb, n) __WEFT_STRINGS(int, "c", "i", flag, __flag, text, a, la, b, lb, n)
#define _mm_cmpistri(a, b, n) __WEFT_STRINGS(int, "c", "i", "z", __r, "i", a, 0, b, 0, n)
#define _mm_cmpistrm(a, b, n) __WEFT_STRINGS(__m128i, "Yz", "m", "z", __r, "i", a, 0, b, 0, n)
#define _mm_cmpistra(a, b, n) __WEFT_STRINGS_FLAG("a", "i", a, 0, b, 0, n)
#define _mm_cmpistrc(a, b, n) __WEFT_STRINGS_FLAG("c", "i", a, 0, b, 0, n)
#define _mm_cmpistro(a, b, n) __WEFT_STRINGS_FLAG("o", "i", a, 0, b, 0, n)
#define _mm_cmpistrs(a, b, n) __WEFT_STRINGS_FLAG("s", "i", a, 0, b, 0, n)
#define _mm_cmpistrz(a, b, n) __WEFT_STRINGS_FLAG("z", "i", a, 0, b, 0, n)
#define _mm_cmpestri(a, la, b, lb, n) __WEFT_STRINGS(int, "c", "i", "z", __r, "e", a, la, b, lb, n)
#define _mm_cmpestrm(a, la, b, lb, n) __WEFT_STRINGS(__m128i, "Yz", "m", "z", __r, "e", a, la, b, lb, n)
#define _mm_cmpestra(a, la, b, lb, n) __WEFT_STRINGS_FLAG("a", "e", a, la, b, lb, n)
#define _mm_cmpestrc(a, la, b, lb, n) __WEFT_STRINGS_FLAG("c", "e", a, la, b, lb, n)
#define _mm_cmpestro(a, la, b, lb, n) __WEFT_STRINGS_FLAG("o", "e", a, la, b, lb, n)
#define _mm_cmpestrs(a, la, b, lb, n) __WEFT_STRINGS_FLAG("s", "e", a, la, b, lb, n)
#define _mm_cmpestrz(a, la, b, lb, n) __WEFT_STRINGS_FLAG("z", "e", a, la, b, lb, n)

#endif
