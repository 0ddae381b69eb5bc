/* All the intrinsics that Intel's processors have. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED
#include <x86gprintrin.h>
#include <smmintrin.h>
#include <wmmintrin.h>
#include <avxintrin.h>
#include <avx512fintrin.h>

/* Any such name that is neither in the table nor declared, as those of AMX and AVX-512 FP16 are not. */
#pragma weft unsupported "_mm_", "_mm256_", "_mm512_", "_tile_"

#define _mm_broadcastsi128_si256(a) _mm256_broadcastsi128_si256(a)
#define _mm_broadcastsd_pd(a) _mm_movedup_pd(a)
#define _m_prefetchw(p) __builtin_prefetch(p, 1, 3)

/* Programs test these to learn which intrinsics there are, so each is spelled as in GCC. */
#define _AVX2INTRIN_H_INCLUDED
#define _AVX512BITALGINTRIN_H_INCLUDED
#define _AVX512BWINTRIN_H_INCLUDED
#define _AVX512CDINTRIN_H_INCLUDED
#define _AVX512DQINTRIN_H_INCLUDED
#define _AVX512IFMAINTRIN_H_INCLUDED
#define _AVX512IFMAVLINTRIN_H_INCLUDED
#define _AVX512VBMIINTRIN_H_INCLUDED
#define __AVX512VBMI2INTRIN_H_INCLUDED
#define _AVX512VBMI2VLINTRIN_H_INCLUDED
#define _AVX512VBMIVLINTRIN_H_INCLUDED
#define _AVX512VLINTRIN_H_INCLUDED
#define _AVX512VLBWINTRIN_H_INCLUDED
#define _AVX512VLDQINTRIN_H_INCLUDED
#define __AVX512VNNIINTRIN_H_INCLUDED
#define _AVX512VNNIVLINTRIN_H_INCLUDED
#define _AVX512VPOPCNTDQINTRIN_H_INCLUDED
#define _AVX512VPOPCNTDQVLINTRIN_H_INCLUDED
#define _AVXVNNIINTRIN_H_INCLUDED
#define _F16CINTRIN_H_INCLUDED
#define _FMAINTRIN_H_INCLUDED
#define _GFNIINTRIN_H_INCLUDED
#define _PRFCHWINTRIN_H_INCLUDED
#define _SHAINTRIN_H_INCLUDED
#define __VAESINTRIN_H_INCLUDED
#define _VPCLMULQDQINTRIN_H_INCLUDED

#endif
