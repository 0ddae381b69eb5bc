# The parts of <immintrin.h> exist, and may be included after it but not by themselves.
cat >after.c <<'END'
#include <immintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <avx512vnniintrin.h>
#include <bmi2intrin.h>
#if !defined _AVX512VLINTRIN_H_INCLUDED || !defined _BMI2INTRIN_H_INCLUDED || !__has_include(<vaesintrin.h>)
#error a part is missing
#endif
#if defined _AMXTILEINTRIN_H_INCLUDED || __has_include(<avx512fp16intrin.h>)
#error a part is announced that is not there
#endif
_Static_assert(_MM_PERM_BADC == 0x4e && _CMP_GT_OQ == 30 && _MM_CMPINT_GE == 5 && _MM_MANT_SIGN_nan == 2, "");
_Static_assert(sizeof(__m512i_u) == 64 && __alignof__(__m512i_u) == 1 && __alignof__(__m256d) == 32, "");

// A program may supply for itself what the header lacks.
static int _mm512_own(void) { return 1; }
int own(void) { return _mm512_own(); }
END
weft -Wall -Werror -c after.c

echo '#include <avx2intrin.h>' >alone.c
refuses 'a part of <immintrin.h>' weft -c alone.c

# A built-in function for an optional instruction is announced only with its feature.
echo '__has_builtin(__builtin_ia32_pshufb128) __has_builtin(__builtin_ia32_pmovmskb128)' >builtins.c
prints '0 1' weft -E -P builtins.c
prints '1 1' weft -E -P -mssse3 builtins.c
