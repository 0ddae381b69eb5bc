/* SSE2. */
#include <xmmintrin.h>
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _mm_shuffle_pd(a, b, n) __WEFT_IMMEDIATE2(__m128d, __m128d, "x", "shufpd", a, b, n)

__WEFT_INLINE __m128d _mm_setr_pd(double __a, double __b) { return __extension__(__m128d){__a, __b}; }
__WEFT_INLINE __m128d _mm_set_pd(double __b, double __a) { return _mm_setr_pd(__a, __b); }
__WEFT_INLINE __m128d _mm_set1_pd(double __a) { return _mm_setr_pd(__a, __a); }

__WEFT_FLOATING(__m128d, double, pd, sd)
__WEFT_BINARY(__m128d, sqrt_sd, "sqrtsd")
__WEFT_INLINE double _mm_cvtsd_f64(__m128d __a) { return __a[0]; }
__WEFT_INLINE __m128d _mm_loadr_pd(const double *__p) { return _mm_set_pd(__p[0], __p[1]); }
__WEFT_INLINE __m128d _mm_loadl_pd(__m128d __a, const double *__p) { return _mm_setr_pd(__WEFT_AT(double, __p), __a[1]); }
__WEFT_INLINE __m128d _mm_loadh_pd(__m128d __a, const double *__p) { return _mm_setr_pd(__a[0], __WEFT_AT(double, __p)); }
__WEFT_INLINE void _mm_storer_pd(double *__p, __m128d __a) { _mm_store_pd(__p, _mm_shuffle_pd(__a, __a, 1)); }
__WEFT_INLINE void _mm_storel_pd(double *__p, __m128d __a) { __WEFT_AT(double, __p) = __a[0]; }
__WEFT_INLINE void _mm_storeh_pd(double *__p, __m128d __a) { __WEFT_AT(double, __p) = __a[1]; }

__WEFT_CAST(__m128, __m128d, castpd_ps) __WEFT_CAST(__m128i, __m128d, castpd_si128)
__WEFT_CAST(__m128d, __m128, castps_pd) __WEFT_CAST(__m128i, __m128, castps_si128)
__WEFT_CAST(__m128, __m128i, castsi128_ps) __WEFT_CAST(__m128d, __m128i, castsi128_pd)
__WEFT_UNARY(__m128d, __m128i, cvtepi32_pd, "cvtdq2pd") __WEFT_UNARY(__m128, __m128i, cvtepi32_ps, "cvtdq2ps")
__WEFT_UNARY(__m128i, __m128d, cvtpd_epi32, "cvtpd2dq") __WEFT_UNARY(__m128i, __m128d, cvttpd_epi32, "cvttpd2dq")
__WEFT_UNARY(__m128i, __m128, cvtps_epi32, "cvtps2dq") __WEFT_UNARY(__m128i, __m128, cvttps_epi32, "cvttps2dq")
__WEFT_UNARY(__m128, __m128d, cvtpd_ps, "cvtpd2ps") __WEFT_UNARY(__m128d, __m128, cvtps_pd, "cvtps2pd")
__WEFT_MERGE(__m128, __m128d, "x", cvtsd_ss, "cvtsd2ss") __WEFT_MERGE(__m128d, __m128, "x", cvtss_sd, "cvtss2sd")

__WEFT_INLINE __m128i _mm_set_epi64x(long long __b, long long __a) { return __extension__(__m128i){__a, __b}; }
__WEFT_INLINE __m128i _mm_set_epi64(__m64 __b, __m64 __a) { return _mm_set_epi64x((long long)__b, (long long)__a); }
__WEFT_INLINE __m128i _mm_setr_epi64(__m64 __a, __m64 __b) { return _mm_set_epi64(__b, __a); }
__WEFT_INLINE __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) {
    return (__m128i)__extension__(__v4si){__a, __b, __c, __d};
}
__WEFT_INLINE __m128i _mm_set_epi32(int __d, int __c, int __b, int __a) { return _mm_setr_epi32(__a, __b, __c, __d); }
__WEFT_INLINE __m128i _mm_setr_epi16(short __a, short __b, short __c, short __d, short __e, short __f, short __g, short __h) {
    return (__m128i)__extension__(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__WEFT_INLINE __m128i _mm_set_epi16(short __h, short __g, short __f, short __e, short __d, short __c, short __b, short __a) {
    return _mm_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h);
}
__WEFT_INLINE __m128i _mm_setr_epi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h,
                                    char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
    return (__m128i)__extension__(__v16qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p};
}
__WEFT_INLINE __m128i _mm_set_epi8(char __p, char __o, char __n, char __m, char __l, char __k, char __j, char __i,
                                   char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return _mm_setr_epi8(__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p);
}
__WEFT_INLINE __m128i _mm_setzero_si128(void) { return (__m128i)(__int128_t)0; }
__WEFT_INLINE __m128i _mm_undefined_si128(void) { return _mm_setzero_si128(); }
__WEFT_INLINE __m128i _mm_set1_epi64x(long long __a) { return _mm_set_epi64x(__a, __a); }
__WEFT_INLINE __m128i _mm_set1_epi64(__m64 __a) { return _mm_set1_epi64x((long long)__a); }
__WEFT_INLINE __m128i _mm_set1_epi32(int __a) { return _mm_set1_epi64x((unsigned int)__a * 0x100000001UL); }
__WEFT_INLINE __m128i _mm_set1_epi16(short __a) { return _mm_set1_epi64x((unsigned short)__a * 0x1000100010001UL); }
__WEFT_INLINE __m128i _mm_set1_epi8(char __a) { return _mm_set1_epi64x((unsigned char)__a * 0x101010101010101UL); }

__WEFT_INLINE __m128i _mm_cvtsi32_si128(int __a) { return __WEFT_ASM1(__m128i, "x", int, "r", "movd", __a); }
__WEFT_INLINE __m128i _mm_cvtsi64_si128(long long __a) { return __WEFT_ASM1(__m128i, "x", long long, "r", "movq", __a); }
__WEFT_TO_INTEGER(int, __m128i, cvtsi128_si32, "movd") __WEFT_TO_INTEGER(long long, __m128i, cvtsi128_si64, "movq")
__WEFT_TO_INTEGER(int, __m128i, movemask_epi8, "pmovmskb") __WEFT_UNARY(__m128i, __m128i, move_epi64, "movq")
__WEFT_INLINE __m64 _mm_movepi64_pi64(__m128i __a) { return (__m64)_mm_cvtsi128_si64(__a); }
__WEFT_INLINE __m128i _mm_movpi64_epi64(__m64 __a) { return _mm_cvtsi64_si128((long long)__a); }
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd

__WEFT_INLINE __m128i _mm_load_si128(const __m128i *__p) { return *__p; }
__WEFT_INLINE __m128i _mm_loadu_si128(const __m128i_u *__p) { return *__p; }
__WEFT_INLINE __m128i _mm_loadu_si64(const void *__p) { return __WEFT_ASM1(__m128i, "x", double, "x", "movq", __WEFT_AT(double, __p)); }
__WEFT_INLINE __m128i _mm_loadu_si32(const void *__p) { return _mm_cvtsi32_si128(__WEFT_AT(int, __p)); }
__WEFT_INLINE __m128i _mm_loadu_si16(const void *__p) { return _mm_cvtsi32_si128(__WEFT_AT(unsigned short, __p)); }
__WEFT_INLINE __m128i _mm_loadl_epi64(const __m128i_u *__p) { return _mm_loadu_si64(__p); }
__WEFT_INLINE void _mm_store_si128(__m128i *__p, __m128i __a) { *__p = __a; }
__WEFT_INLINE void _mm_storeu_si128(__m128i_u *__p, __m128i __a) { *__p = __a; }
__WEFT_INLINE void _mm_storeu_si64(void *__p, __m128i __a) { __WEFT_AT(long long, __p) = _mm_cvtsi128_si64(__a); }
__WEFT_INLINE void _mm_storeu_si32(void *__p, __m128i __a) { __WEFT_AT(int, __p) = _mm_cvtsi128_si32(__a); }
__WEFT_INLINE void _mm_storeu_si16(void *__p, __m128i __a) { __WEFT_AT(short, __p) = (short)_mm_cvtsi128_si32(__a); }
__WEFT_INLINE void _mm_storel_epi64(__m128i_u *__p, __m128i __a) { _mm_storeu_si64(__p, __a); }
__WEFT_STREAM(__m128i, __m128i, "x", stream_si128, "movntdq")
__WEFT_STREAM(int, int, "r", stream_si32, "movnti")
__WEFT_STREAM(long long, long long, "r", stream_si64, "movnti")
__WEFT_INLINE void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    __asm__ __volatile__("maskmovdqu %1, %0" : : "x"(__a), "x"(__mask), "D"(__p) : "memory");
}
__WEFT_INLINE void _mm_clflush(const void *__p) { __asm__ __volatile__("clflush (%0)" : : "r"(__p) : "memory"); }
__WEFT_FENCE(lfence)
__WEFT_FENCE(mfence)

__WEFT_OPERATOR(__m128i, __v16qu, add_epi8, +) __WEFT_OPERATOR(__m128i, __v16qu, sub_epi8, -)
__WEFT_OPERATOR(__m128i, __v8hu, add_epi16, +) __WEFT_OPERATOR(__m128i, __v8hu, sub_epi16, -)
__WEFT_OPERATOR(__m128i, __v4su, add_epi32, +) __WEFT_OPERATOR(__m128i, __v4su, sub_epi32, -)
__WEFT_OPERATOR(__m128i, __v2du, add_epi64, +) __WEFT_OPERATOR(__m128i, __v2du, sub_epi64, -)
__WEFT_OPERATOR(__m128i, __v2du, and_si128, &) __WEFT_OPERATOR(__m128i, __v2du, or_si128, |)
__WEFT_OPERATOR(__m128i, __v2du, xor_si128, ^) __WEFT_OPERATOR(__m128i, __v8hu, mullo_epi16, *)
__WEFT_OPERATOR(__m128i, __v16qs, cmpeq_epi8, ==) __WEFT_OPERATOR(__m128i, __v8hi, cmpeq_epi16, ==)
__WEFT_OPERATOR(__m128i, __v4si, cmpeq_epi32, ==) __WEFT_OPERATOR(__m128i, __v16qs, cmpgt_epi8, >)
__WEFT_OPERATOR(__m128i, __v8hi, cmpgt_epi16, >) __WEFT_OPERATOR(__m128i, __v4si, cmpgt_epi32, >)
__WEFT_OPERATOR(__m128i, __v16qs, cmplt_epi8, <) __WEFT_OPERATOR(__m128i, __v8hi, cmplt_epi16, <)
__WEFT_OPERATOR(__m128i, __v4si, cmplt_epi32, <)
__WEFT_INTEGERS(adds_epi8, "paddsb") __WEFT_INTEGERS(adds_epi16, "paddsw")
__WEFT_INTEGERS(adds_epu8, "paddusb") __WEFT_INTEGERS(adds_epu16, "paddusw")
__WEFT_INTEGERS(subs_epi8, "psubsb") __WEFT_INTEGERS(subs_epi16, "psubsw")
__WEFT_INTEGERS(subs_epu8, "psubusb") __WEFT_INTEGERS(subs_epu16, "psubusw")
__WEFT_INTEGERS(avg_epu8, "pavgb") __WEFT_INTEGERS(avg_epu16, "pavgw")
__WEFT_INTEGERS(max_epi16, "pmaxsw") __WEFT_INTEGERS(max_epu8, "pmaxub")
__WEFT_INTEGERS(min_epi16, "pminsw") __WEFT_INTEGERS(min_epu8, "pminub")
__WEFT_INTEGERS(mulhi_epi16, "pmulhw") __WEFT_INTEGERS(mulhi_epu16, "pmulhuw")
__WEFT_INTEGERS(mul_epu32, "pmuludq") __WEFT_INTEGERS(madd_epi16, "pmaddwd")
__WEFT_INTEGERS(sad_epu8, "psadbw") __WEFT_INTEGERS(andnot_si128, "pandn")
__WEFT_INTEGERS(unpacklo_epi8, "punpcklbw") __WEFT_INTEGERS(unpackhi_epi8, "punpckhbw")
__WEFT_INTEGERS(unpacklo_epi16, "punpcklwd") __WEFT_INTEGERS(unpackhi_epi16, "punpckhwd")
__WEFT_INTEGERS(unpacklo_epi32, "punpckldq") __WEFT_INTEGERS(unpackhi_epi32, "punpckhdq")
__WEFT_INTEGERS(unpacklo_epi64, "punpcklqdq") __WEFT_INTEGERS(unpackhi_epi64, "punpckhqdq")
__WEFT_INTEGERS(packs_epi16, "packsswb") __WEFT_INTEGERS(packs_epi32, "packssdw")
__WEFT_INTEGERS(packus_epi16, "packuswb")

/* A count that is too large gives what shifting all the bits out would. */
#define __WEFT_SHIFT(op, lanes, text) \
    __WEFT_INTEGERS(op##_##lanes, text) \
    __WEFT_INLINE __m128i _mm_##op##i_##lanes(__m128i __a, int __n) { \
        if (__builtin_constant_p(__n) && (unsigned int)__n < 256) return __WEFT_ASM2(__m128i, int, "n", text, __a, __n); \
        return _mm_##op##_##lanes(__a, _mm_cvtsi32_si128(__n)); \
    }
__WEFT_SHIFT(sll, epi16, "psllw") __WEFT_SHIFT(sll, epi32, "pslld") __WEFT_SHIFT(sll, epi64, "psllq")
__WEFT_SHIFT(srl, epi16, "psrlw") __WEFT_SHIFT(srl, epi32, "psrld") __WEFT_SHIFT(srl, epi64, "psrlq")
__WEFT_SHIFT(sra, epi16, "psraw") __WEFT_SHIFT(sra, epi32, "psrad")

#define _mm_slli_si128(a, n) __WEFT_ASM2(__m128i, int, "n", "pslldq", a, (n) & 255)
#define _mm_srli_si128(a, n) __WEFT_ASM2(__m128i, int, "n", "psrldq", a, (n) & 255)
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_shuffle_epi32(a, n) __WEFT_IMMEDIATE1(__m128i, "x", __m128i, "pshufd", a, n)
#define _mm_shufflelo_epi16(a, n) __WEFT_IMMEDIATE1(__m128i, "x", __m128i, "pshuflw", a, n)
#define _mm_shufflehi_epi16(a, n) __WEFT_IMMEDIATE1(__m128i, "x", __m128i, "pshufhw", a, n)
#define _mm_extract_epi16(a, n) __WEFT_IMMEDIATE1(int, "r", __m128i, "pextrw", a, n)
#define _mm_insert_epi16(a, b, n) __WEFT_IMMEDIATE2(__m128i, int, "r", "pinsrw", a, b, n)

#include <mmintrin.h>
#endif
