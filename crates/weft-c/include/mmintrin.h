/* MMX. The functions of this header and its kin are rows of the compiler's own table, which the pragma makes visible. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

#pragma weft intrinsics "mmintrin"

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef __m64 __m64_u __attribute__((__aligned__(1)));
typedef int __m32 __attribute__((__vector_size__(4), __may_alias__));
typedef __m32 __m32_u __attribute__((__aligned__(1)));
typedef short __m16 __attribute__((__vector_size__(2), __may_alias__));
typedef __m16 __m16_u __attribute__((__aligned__(1)));
typedef int __v2si __attribute__((__vector_size__(8)));
typedef short __v4hi __attribute__((__vector_size__(8)));
typedef char __v8qi __attribute__((__vector_size__(8)));
typedef long long __v1di __attribute__((__vector_size__(8)));
typedef float __v2sf __attribute__((__vector_size__(8)));

#endif
