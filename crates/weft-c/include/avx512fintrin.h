/* The types and constants of AVX-512. */
#ifndef _IMMINTRIN_H_INCLUDED
#error "this header is a part of <immintrin.h>, and must come after it"
#endif
#ifndef _AVX512FINTRIN_H_INCLUDED
#define _AVX512FINTRIN_H_INCLUDED

#pragma weft intrinsics "immintrin"

typedef float __m512 __attribute__((__vector_size__(64), __may_alias__));
typedef __m512 __m512_u __attribute__((__aligned__(1)));
typedef double __m512d __attribute__((__vector_size__(64), __may_alias__));
typedef __m512d __m512d_u __attribute__((__aligned__(1)));
typedef long long __m512i __attribute__((__vector_size__(64), __may_alias__));
typedef __m512i __m512i_u __attribute__((__aligned__(1)));
typedef float __v16sf __attribute__((__vector_size__(64)));
typedef double __v8df __attribute__((__vector_size__(64)));
typedef long long __v8di __attribute__((__vector_size__(64)));
typedef unsigned long long __v8du __attribute__((__vector_size__(64)));
typedef int __v16si __attribute__((__vector_size__(64)));
typedef unsigned int __v16su __attribute__((__vector_size__(64)));
typedef short __v32hi __attribute__((__vector_size__(64)));
typedef unsigned short __v32hu __attribute__((__vector_size__(64)));
typedef char __v64qi __attribute__((__vector_size__(64)));
typedef unsigned char __v64qu __attribute__((__vector_size__(64)));

typedef __v16qi __v16qi_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v32qi __v32qi_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v64qi __v64qi_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v8hi __v8hi_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v16hi __v16hi_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v32hi __v32hi_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v4si __v4si_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v8si __v8si_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v2di __v2di_u __attribute__((__may_alias__, __aligned__(1)));
typedef __v4di __v4di_u __attribute__((__may_alias__, __aligned__(1)));

typedef unsigned char __mmask8;
typedef unsigned short __mmask16;
typedef unsigned int __mmask32;
typedef unsigned long long __mmask64;

#define _MM_CMPINT_EQ 0
#define _MM_CMPINT_LT 1
#define _MM_CMPINT_LE 2
#define _MM_CMPINT_UNUSED 3
#define _MM_CMPINT_NE 4
#define _MM_CMPINT_NLT 5
#define _MM_CMPINT_GE 5
#define _MM_CMPINT_NLE 6
#define _MM_CMPINT_GT 6

/* A formula of these three is its own truth table. */
typedef enum { _MM_TERNLOG_A = 0xf0, _MM_TERNLOG_B = 0xcc, _MM_TERNLOG_C = 0xaa } _MM_TERNLOG_ENUM;

typedef enum { _MM_MANT_NORM_1_2, _MM_MANT_NORM_p5_2, _MM_MANT_NORM_p5_1, _MM_MANT_NORM_p75_1p5 } _MM_MANTISSA_NORM_ENUM;
typedef enum { _MM_MANT_SIGN_src, _MM_MANT_SIGN_zero, _MM_MANT_SIGN_nan } _MM_MANTISSA_SIGN_ENUM;

/* The letters are the digits of a number in base 4, and each chooses a lane. */
typedef enum {
    _MM_PERM_AAAA, _MM_PERM_AAAB, _MM_PERM_AAAC, _MM_PERM_AAAD, _MM_PERM_AABA, _MM_PERM_AABB, _MM_PERM_AABC, _MM_PERM_AABD,
    _MM_PERM_AACA, _MM_PERM_AACB, _MM_PERM_AACC, _MM_PERM_AACD, _MM_PERM_AADA, _MM_PERM_AADB, _MM_PERM_AADC, _MM_PERM_AADD,
    _MM_PERM_ABAA, _MM_PERM_ABAB, _MM_PERM_ABAC, _MM_PERM_ABAD, _MM_PERM_ABBA, _MM_PERM_ABBB, _MM_PERM_ABBC, _MM_PERM_ABBD,
    _MM_PERM_ABCA, _MM_PERM_ABCB, _MM_PERM_ABCC, _MM_PERM_ABCD, _MM_PERM_ABDA, _MM_PERM_ABDB, _MM_PERM_ABDC, _MM_PERM_ABDD,
    _MM_PERM_ACAA, _MM_PERM_ACAB, _MM_PERM_ACAC, _MM_PERM_ACAD, _MM_PERM_ACBA, _MM_PERM_ACBB, _MM_PERM_ACBC, _MM_PERM_ACBD,
    _MM_PERM_ACCA, _MM_PERM_ACCB, _MM_PERM_ACCC, _MM_PERM_ACCD, _MM_PERM_ACDA, _MM_PERM_ACDB, _MM_PERM_ACDC, _MM_PERM_ACDD,
    _MM_PERM_ADAA, _MM_PERM_ADAB, _MM_PERM_ADAC, _MM_PERM_ADAD, _MM_PERM_ADBA, _MM_PERM_ADBB, _MM_PERM_ADBC, _MM_PERM_ADBD,
    _MM_PERM_ADCA, _MM_PERM_ADCB, _MM_PERM_ADCC, _MM_PERM_ADCD, _MM_PERM_ADDA, _MM_PERM_ADDB, _MM_PERM_ADDC, _MM_PERM_ADDD,
    _MM_PERM_BAAA, _MM_PERM_BAAB, _MM_PERM_BAAC, _MM_PERM_BAAD, _MM_PERM_BABA, _MM_PERM_BABB, _MM_PERM_BABC, _MM_PERM_BABD,
    _MM_PERM_BACA, _MM_PERM_BACB, _MM_PERM_BACC, _MM_PERM_BACD, _MM_PERM_BADA, _MM_PERM_BADB, _MM_PERM_BADC, _MM_PERM_BADD,
    _MM_PERM_BBAA, _MM_PERM_BBAB, _MM_PERM_BBAC, _MM_PERM_BBAD, _MM_PERM_BBBA, _MM_PERM_BBBB, _MM_PERM_BBBC, _MM_PERM_BBBD,
    _MM_PERM_BBCA, _MM_PERM_BBCB, _MM_PERM_BBCC, _MM_PERM_BBCD, _MM_PERM_BBDA, _MM_PERM_BBDB, _MM_PERM_BBDC, _MM_PERM_BBDD,
    _MM_PERM_BCAA, _MM_PERM_BCAB, _MM_PERM_BCAC, _MM_PERM_BCAD, _MM_PERM_BCBA, _MM_PERM_BCBB, _MM_PERM_BCBC, _MM_PERM_BCBD,
    _MM_PERM_BCCA, _MM_PERM_BCCB, _MM_PERM_BCCC, _MM_PERM_BCCD, _MM_PERM_BCDA, _MM_PERM_BCDB, _MM_PERM_BCDC, _MM_PERM_BCDD,
    _MM_PERM_BDAA, _MM_PERM_BDAB, _MM_PERM_BDAC, _MM_PERM_BDAD, _MM_PERM_BDBA, _MM_PERM_BDBB, _MM_PERM_BDBC, _MM_PERM_BDBD,
    _MM_PERM_BDCA, _MM_PERM_BDCB, _MM_PERM_BDCC, _MM_PERM_BDCD, _MM_PERM_BDDA, _MM_PERM_BDDB, _MM_PERM_BDDC, _MM_PERM_BDDD,
    _MM_PERM_CAAA, _MM_PERM_CAAB, _MM_PERM_CAAC, _MM_PERM_CAAD, _MM_PERM_CABA, _MM_PERM_CABB, _MM_PERM_CABC, _MM_PERM_CABD,
    _MM_PERM_CACA, _MM_PERM_CACB, _MM_PERM_CACC, _MM_PERM_CACD, _MM_PERM_CADA, _MM_PERM_CADB, _MM_PERM_CADC, _MM_PERM_CADD,
    _MM_PERM_CBAA, _MM_PERM_CBAB, _MM_PERM_CBAC, _MM_PERM_CBAD, _MM_PERM_CBBA, _MM_PERM_CBBB, _MM_PERM_CBBC, _MM_PERM_CBBD,
    _MM_PERM_CBCA, _MM_PERM_CBCB, _MM_PERM_CBCC, _MM_PERM_CBCD, _MM_PERM_CBDA, _MM_PERM_CBDB, _MM_PERM_CBDC, _MM_PERM_CBDD,
    _MM_PERM_CCAA, _MM_PERM_CCAB, _MM_PERM_CCAC, _MM_PERM_CCAD, _MM_PERM_CCBA, _MM_PERM_CCBB, _MM_PERM_CCBC, _MM_PERM_CCBD,
    _MM_PERM_CCCA, _MM_PERM_CCCB, _MM_PERM_CCCC, _MM_PERM_CCCD, _MM_PERM_CCDA, _MM_PERM_CCDB, _MM_PERM_CCDC, _MM_PERM_CCDD,
    _MM_PERM_CDAA, _MM_PERM_CDAB, _MM_PERM_CDAC, _MM_PERM_CDAD, _MM_PERM_CDBA, _MM_PERM_CDBB, _MM_PERM_CDBC, _MM_PERM_CDBD,
    _MM_PERM_CDCA, _MM_PERM_CDCB, _MM_PERM_CDCC, _MM_PERM_CDCD, _MM_PERM_CDDA, _MM_PERM_CDDB, _MM_PERM_CDDC, _MM_PERM_CDDD,
    _MM_PERM_DAAA, _MM_PERM_DAAB, _MM_PERM_DAAC, _MM_PERM_DAAD, _MM_PERM_DABA, _MM_PERM_DABB, _MM_PERM_DABC, _MM_PERM_DABD,
    _MM_PERM_DACA, _MM_PERM_DACB, _MM_PERM_DACC, _MM_PERM_DACD, _MM_PERM_DADA, _MM_PERM_DADB, _MM_PERM_DADC, _MM_PERM_DADD,
    _MM_PERM_DBAA, _MM_PERM_DBAB, _MM_PERM_DBAC, _MM_PERM_DBAD, _MM_PERM_DBBA, _MM_PERM_DBBB, _MM_PERM_DBBC, _MM_PERM_DBBD,
    _MM_PERM_DBCA, _MM_PERM_DBCB, _MM_PERM_DBCC, _MM_PERM_DBCD, _MM_PERM_DBDA, _MM_PERM_DBDB, _MM_PERM_DBDC, _MM_PERM_DBDD,
    _MM_PERM_DCAA, _MM_PERM_DCAB, _MM_PERM_DCAC, _MM_PERM_DCAD, _MM_PERM_DCBA, _MM_PERM_DCBB, _MM_PERM_DCBC, _MM_PERM_DCBD,
    _MM_PERM_DCCA, _MM_PERM_DCCB, _MM_PERM_DCCC, _MM_PERM_DCCD, _MM_PERM_DCDA, _MM_PERM_DCDB, _MM_PERM_DCDC, _MM_PERM_DCDD,
    _MM_PERM_DDAA, _MM_PERM_DDAB, _MM_PERM_DDAC, _MM_PERM_DDAD, _MM_PERM_DDBA, _MM_PERM_DDBB, _MM_PERM_DDBC, _MM_PERM_DDBD,
    _MM_PERM_DDCA, _MM_PERM_DDCB, _MM_PERM_DDCC, _MM_PERM_DDCD, _MM_PERM_DDDA, _MM_PERM_DDDB, _MM_PERM_DDDC, _MM_PERM_DDDD
} _MM_PERM_ENUM;

#define _mm512_setr_epi32(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) \
    _mm512_set_epi32(p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a)
#define _mm512_setr_epi64(a, b, c, d, e, f, g, h) _mm512_set_epi64(h, g, f, e, d, c, b, a)
#define _mm512_setr_ps(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) \
    _mm512_set_ps(p, o, n, m, l, k, j, i, h, g, f, e, d, c, b, a)
#define _mm512_setr_pd(a, b, c, d, e, f, g, h) _mm512_set_pd(h, g, f, e, d, c, b, a)
#define _mm512_setr4_epi32(a, b, c, d) _mm512_set4_epi32(d, c, b, a)
#define _mm512_setr4_epi64(a, b, c, d) _mm512_set4_epi64(d, c, b, a)
#define _mm512_setr4_ps(a, b, c, d) _mm512_set4_ps(d, c, b, a)
#define _mm512_setr4_pd(a, b, c, d) _mm512_set4_pd(d, c, b, a)

#define _mm512_undefined _mm512_undefined_ps
#define _mm512_undefined_si512 _mm512_undefined_epi32
#define _kand_mask16 _mm512_kand
#define _kandn_mask16 _mm512_kandn
#define _knot_mask16 _mm512_knot
#define _kor_mask16 _mm512_kor
#define _kxnor_mask16 _mm512_kxnor
#define _kxor_mask16 _mm512_kxor
#define _mm256_permutexvar_ps(indices, a) _mm256_permutevar8x32_ps(a, indices)

#define _mm_mask_sqrt_ss(old, k, a, b) _mm_mask_sqrt_round_ss(old, k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_maskz_sqrt_ss(k, a, b) _mm_maskz_sqrt_round_ss(k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_mask_sqrt_sd(old, k, a, b) _mm_mask_sqrt_round_sd(old, k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_maskz_sqrt_sd(k, a, b) _mm_maskz_sqrt_round_sd(k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_mask_scalef_ss(old, k, a, b) _mm_mask_scalef_round_ss(old, k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_maskz_scalef_ss(k, a, b) _mm_maskz_scalef_round_ss(k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_mask_scalef_sd(old, k, a, b) _mm_mask_scalef_round_sd(old, k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_maskz_scalef_sd(k, a, b) _mm_maskz_scalef_round_sd(k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_mask_cvtss_sd(old, k, a, b) _mm_mask_cvt_roundss_sd(old, k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_maskz_cvtss_sd(k, a, b) _mm_maskz_cvt_roundss_sd(k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_mask_cvtsd_ss(old, k, a, b) _mm_mask_cvt_roundsd_ss(old, k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_maskz_cvtsd_ss(k, a, b) _mm_maskz_cvt_roundsd_ss(k, a, b, _MM_FROUND_CUR_DIRECTION)
#define _mm_mask_cvt_roundps_ph(old, k, a, mode) _mm_mask_cvtps_ph(old, k, a, mode)
#define _mm_maskz_cvt_roundps_ph(k, a, mode) _mm_maskz_cvtps_ph(k, a, mode)
#define _mm256_mask_cvt_roundps_ph(old, k, a, mode) _mm256_mask_cvtps_ph(old, k, a, mode)
#define _mm256_maskz_cvt_roundps_ph(k, a, mode) _mm256_maskz_cvtps_ph(k, a, mode)

#endif
