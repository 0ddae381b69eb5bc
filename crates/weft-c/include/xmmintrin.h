/* SSE. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED
#include <weft_intrinsics.h>
#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _mm_shuffle_ps(a, b, n) __WEFT_IMMEDIATE2(__m128, __m128, "x", "shufps", a, b, n)

__WEFT_INLINE __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) {
    return __extension__(__m128){__a, __b, __c, __d};
}
__WEFT_INLINE __m128 _mm_set_ps(float __d, float __c, float __b, float __a) { return _mm_setr_ps(__a, __b, __c, __d); }
__WEFT_INLINE __m128 _mm_set1_ps(float __a) { return _mm_setr_ps(__a, __a, __a, __a); }

__WEFT_FLOATING(__m128, float, ps, ss)
__WEFT_UNARY(__m128, __m128, rcp_ps, "rcpps")
__WEFT_UNARY(__m128, __m128, rsqrt_ps, "rsqrtps")
__WEFT_BINARY(__m128, movehl_ps, "movhlps")
__WEFT_BINARY(__m128, movelh_ps, "movlhps")
__WEFT_INLINE __m128 _mm_sqrt_ss(__m128 __a) { return __WEFT_ASM2(__m128, __m128, "x", "sqrtss", __a, __a); }
__WEFT_INLINE __m128 _mm_rcp_ss(__m128 __a) { return __WEFT_ASM2(__m128, __m128, "x", "rcpss", __a, __a); }
__WEFT_INLINE __m128 _mm_rsqrt_ss(__m128 __a) { return __WEFT_ASM2(__m128, __m128, "x", "rsqrtss", __a, __a); }
__WEFT_INLINE float _mm_cvtss_f32(__m128 __a) { return __a[0]; }
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss

__WEFT_INLINE __m128 _mm_loadr_ps(const float *__p) { return _mm_set_ps(__p[0], __p[1], __p[2], __p[3]); }
__WEFT_INLINE void _mm_storer_ps(float *__p, __m128 __a) { _mm_store_ps(__p, _mm_shuffle_ps(__a, __a, 0x1b)); }
__WEFT_INLINE __m128 _mm_loadl_pi(__m128 __a, const __m64 *__p) {
    return (__m128)__extension__(__v2df){__WEFT_AT(double, __p), ((__v2df)__a)[1]};
}
__WEFT_INLINE __m128 _mm_loadh_pi(__m128 __a, const __m64 *__p) {
    return (__m128)__extension__(__v2df){((__v2df)__a)[0], __WEFT_AT(double, __p)};
}
__WEFT_INLINE void _mm_storel_pi(__m64 *__p, __m128 __a) { __WEFT_AT(double, __p) = ((__v2df)__a)[0]; }
__WEFT_INLINE void _mm_storeh_pi(__m64 *__p, __m128 __a) { __WEFT_AT(double, __p) = ((__v2df)__a)[1]; }

#define _MM_TRANSPOSE4_PS(a, b, c, d) \
    do { \
        __m128 __ab0 = _mm_unpacklo_ps(a, b), __ab1 = _mm_unpackhi_ps(a, b); \
        __m128 __cd0 = _mm_unpacklo_ps(c, d), __cd1 = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__ab0, __cd0), (b) = _mm_movehl_ps(__cd0, __ab0); \
        (c) = _mm_movelh_ps(__ab1, __cd1), (d) = _mm_movehl_ps(__cd1, __ab1); \
    } while (0)

enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };
#define _mm_prefetch(p, hint) __builtin_prefetch((const void *)(p), (hint) >> 2 & 1, (hint) & 3)
__WEFT_FENCE(sfence)
__WEFT_FENCE(pause)

__WEFT_INLINE unsigned int _mm_getcsr(void) {
    unsigned int __r;
    __asm__ __volatile__("stmxcsr %0" : "=m"(__r));
    return __r;
}
__WEFT_INLINE void _mm_setcsr(unsigned int __a) { __asm__ __volatile__("ldmxcsr %0" : : "m"(__a)); }
#define __WEFT_SET_CONTROL(mask, bits) _mm_setcsr((_mm_getcsr() & ~(unsigned int)(mask)) | (bits))

#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) __WEFT_SET_CONTROL(_MM_EXCEPT_MASK, bits)

#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) __WEFT_SET_CONTROL(_MM_MASK_MASK, bits)

#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) __WEFT_SET_CONTROL(_MM_ROUND_MASK, bits)

#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) __WEFT_SET_CONTROL(_MM_FLUSH_ZERO_MASK, bits)

#include <emmintrin.h>
#endif
