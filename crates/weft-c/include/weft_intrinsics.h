/* The vector types, and the patterns from which the intrinsics headers make one function for each instruction. */
#ifndef __WEFT_INTRINSICS_H
#define __WEFT_INTRINSICS_H

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef __m128 __m128_u __attribute__((__aligned__(1)));
typedef __m128d __m128d_u __attribute__((__aligned__(1)));
typedef __m128i __m128i_u __attribute__((__aligned__(1)));

typedef float __v4sf __attribute__((__vector_size__(16)));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned int __v4su __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef signed char __v16qs __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));

/* A scalar in memory of any type and alignment. */
#define __WEFT_AT(T, p) (((struct __attribute__((__packed__, __may_alias__)) { T __value; } *)(p))->__value)

#define __WEFT_INLINE extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __artificial__))

/* Expressions. R is the result's type and A the source's; `out` and `in` are their constraints. */
#define __WEFT_ASM1(R, out, A, in, text, a) \
    __extension__({ R __r; __asm__(text " %1, %0" : "=" out(__r) : in((A)(a))); __r; })
#define __WEFT_ASM2(R, A, in, text, a, b) \
    __extension__({ R __r; __asm__(text " %2, %0" : "=x"(__r) : "0"((R)(a)), in((A)(b))); __r; })
#define __WEFT_IMMEDIATE1(R, out, A, text, a, n) \
    __extension__({ R __r; __asm__(text " %2, %1, %0" : "=" out(__r) : "x"((A)(a)), "n"((n) & 255)); __r; })
#define __WEFT_IMMEDIATE2(R, A, in, text, a, b, n) \
    __extension__({ R __r; __asm__(text " %3, %2, %0" : "=x"(__r) : "0"((R)(a)), in((A)(b)), "n"((n) & 255)); __r; })

/* Functions. */
#define __WEFT_UNARY(R, A, name, text) \
    __WEFT_INLINE R _mm_##name(A __a) { return __WEFT_ASM1(R, "x", A, "x", text, __a); }
#define __WEFT_TO_INTEGER(R, A, name, text) \
    __WEFT_INLINE R _mm_##name(A __a) { return __WEFT_ASM1(R, "r", A, "x", text, __a); }
#define __WEFT_MERGE(R, A, in, name, text) \
    __WEFT_INLINE R _mm_##name(R __a, A __b) { return __WEFT_ASM2(R, A, in, text, __a, __b); }
#define __WEFT_BINARY(T, name, text) __WEFT_MERGE(T, T, "x", name, text)
#define __WEFT_INTEGERS(name, text) __WEFT_BINARY(__m128i, name, text)
#define __WEFT_OPERATOR(T, lanes, name, op) \
    __WEFT_INLINE T _mm_##name(T __a, T __b) { return (T)((lanes)__a op (lanes)__b); }
#define __WEFT_CAST(R, A, name) __WEFT_INLINE R _mm_##name(A __a) { return (R)__a; }
#define __WEFT_FLAG(T, name, text, flag) \
    __WEFT_INLINE int _mm_##name(T __a, T __b) { \
        int __r; \
        __asm__(text " %2, %1" : "=@cc" flag(__r) : "x"(__a), "x"(__b)); \
        return __r; \
    }
#define __WEFT_STREAM(P, A, in, name, text) \
    __WEFT_INLINE void _mm_##name(P *__p, A __a) { __asm__(text " %1, %0" : "=m"(__WEFT_AT(A, __p)) : in(__a)); }
#define __WEFT_FENCE(name) __WEFT_INLINE void _mm_##name(void) { __asm__ __volatile__(#name : : : "memory"); }

/* What SSE has for `float` and SSE2 has for `double`; p and s are the suffixes for all lanes and for the lowest.
   `_mm_set1` must have been defined. */
#define __WEFT_BOTH(T, p, s, op) __WEFT_BINARY(T, op##_##p, #op #p) __WEFT_BINARY(T, op##_##s, #op #s)
#define __WEFT_SWAPPED(T, p, s, name, mirror) \
    __WEFT_INLINE T _mm_##name##_##p(T __a, T __b) { return _mm_##mirror##_##p(__b, __a); } \
    __WEFT_INLINE T _mm_##name##_##s(T __a, T __b) { return _mm_move_##s(__a, _mm_##mirror##_##s(__b, __a)); }
#define __WEFT_ORDERS(T, s, op) \
    __WEFT_FLAG(T, op##eq_##s, #op #s, "e") __WEFT_FLAG(T, op##neq_##s, #op #s, "ne") \
    __WEFT_FLAG(T, op##lt_##s, #op #s, "b") __WEFT_FLAG(T, op##le_##s, #op #s, "be") \
    __WEFT_FLAG(T, op##gt_##s, #op #s, "a") __WEFT_FLAG(T, op##ge_##s, #op #s, "ae")
#define __WEFT_FLOATING(T, E, p, s) \
    __WEFT_OPERATOR(T, T, add_##p, +) __WEFT_OPERATOR(T, T, sub_##p, -) \
    __WEFT_OPERATOR(T, T, mul_##p, *) __WEFT_OPERATOR(T, T, div_##p, /) \
    __WEFT_BINARY(T, add_##s, "add" #s) __WEFT_BINARY(T, sub_##s, "sub" #s) \
    __WEFT_BINARY(T, mul_##s, "mul" #s) __WEFT_BINARY(T, div_##s, "div" #s) \
    __WEFT_BINARY(T, and_##p, "and" #p) __WEFT_BINARY(T, andnot_##p, "andn" #p) \
    __WEFT_BINARY(T, or_##p, "or" #p) __WEFT_BINARY(T, xor_##p, "xor" #p) \
    __WEFT_BINARY(T, unpacklo_##p, "unpckl" #p) __WEFT_BINARY(T, unpackhi_##p, "unpckh" #p) \
    __WEFT_BINARY(T, min_##p, "min" #p) __WEFT_BINARY(T, min_##s, "min" #s) \
    __WEFT_BINARY(T, max_##p, "max" #p) __WEFT_BINARY(T, max_##s, "max" #s) \
    __WEFT_BINARY(T, move_##s, "mov" #s) __WEFT_UNARY(T, T, sqrt_##p, "sqrt" #p) \
    __WEFT_BOTH(T, p, s, cmpeq) __WEFT_BOTH(T, p, s, cmplt) __WEFT_BOTH(T, p, s, cmple) __WEFT_BOTH(T, p, s, cmpord) \
    __WEFT_BOTH(T, p, s, cmpneq) __WEFT_BOTH(T, p, s, cmpnlt) __WEFT_BOTH(T, p, s, cmpnle) \
    __WEFT_BOTH(T, p, s, cmpunord) \
    __WEFT_SWAPPED(T, p, s, cmpgt, cmplt) __WEFT_SWAPPED(T, p, s, cmpge, cmple) \
    __WEFT_SWAPPED(T, p, s, cmpngt, cmpnlt) __WEFT_SWAPPED(T, p, s, cmpnge, cmpnle) \
    __WEFT_ORDERS(T, s, comi) __WEFT_ORDERS(T, s, ucomi) \
    __WEFT_TO_INTEGER(int, T, movemask_##p, "movmsk" #p) \
    __WEFT_TO_INTEGER(int, T, cvt##s##_si32, "cvt" #s "2si") __WEFT_TO_INTEGER(int, T, cvtt##s##_si32, "cvtt" #s "2si") \
    __WEFT_TO_INTEGER(long long, T, cvt##s##_si64, "cvt" #s "2si") \
    __WEFT_TO_INTEGER(long long, T, cvtt##s##_si64, "cvtt" #s "2si") \
    __WEFT_MERGE(T, int, "r", cvtsi32_##s, "cvtsi2" #s "l") __WEFT_MERGE(T, long long, "r", cvtsi64_##s, "cvtsi2" #s "q") \
    __WEFT_INLINE T _mm_setzero_##p(void) { return (T)(__int128_t)0; } \
    __WEFT_INLINE T _mm_undefined_##p(void) { return _mm_setzero_##p(); } \
    __WEFT_INLINE T _mm_set_##p##1(E __a) { return _mm_set1_##p(__a); } \
    __WEFT_INLINE T _mm_set_##s(E __a) { return __extension__(T){__a}; } \
    __WEFT_INLINE T _mm_load_##p(const E *__p) { return *(const T *)__p; } \
    __WEFT_INLINE T _mm_loadu_##p(const E *__p) { return *(const T##_u *)__p; } \
    __WEFT_INLINE T _mm_load_##s(const E *__p) { return _mm_set_##s(__WEFT_AT(E, __p)); } \
    __WEFT_INLINE T _mm_load1_##p(const E *__p) { return _mm_set1_##p(__WEFT_AT(E, __p)); } \
    __WEFT_INLINE T _mm_load_##p##1(const E *__p) { return _mm_load1_##p(__p); } \
    __WEFT_INLINE void _mm_store_##p(E *__p, T __a) { *(T *)__p = __a; } \
    __WEFT_INLINE void _mm_storeu_##p(E *__p, T __a) { *(T##_u *)__p = __a; } \
    __WEFT_INLINE void _mm_store_##s(E *__p, T __a) { __WEFT_AT(E, __p) = __a[0]; } \
    __WEFT_INLINE void _mm_store1_##p(E *__p, T __a) { *(T *)__p = _mm_set1_##p(__a[0]); } \
    __WEFT_INLINE void _mm_store_##p##1(E *__p, T __a) { _mm_store1_##p(__p, __a); } \
    __WEFT_STREAM(E, T, "x", stream_##p, "movnt" #p)

#endif
