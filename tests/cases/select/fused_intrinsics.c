// An intrinsic for a fused multiply-add overwrites the sum that it replaces. One with a mask keeps its own form.
// flags: -march=x86-64-v4
// asm-count(sums): ^vfn?madd231ps >= 2
// asm-count(sums): ^vmovaps +%ymm[0-9]+,%ymm <= 1
// asm-count(masked): ^vfmadd.*\{%k >= 1
// asm-count(rounded): ^vfmadd.*rz-sae >= 1
#include <immintrin.h>

__m256 sums(const __m256 *in, __m256 weight, long count)
{
    __m256 up = _mm256_setzero_ps(), down = _mm256_setzero_ps();
    do {
        __m256 x = *in++;
        up = _mm256_fmadd_ps(x, weight, up);
        down = _mm256_fnmadd_ps(x, x, down);
    } while (--count);
    return up * down;
}

__m512 masked(__m512 a, __m512 b, __m512 c, __mmask16 k) { return _mm512_mask_fmadd_ps(a, k, b, c); }

__m512 rounded(__m512 a, __m512 b, __m512 c)
{
    return _mm512_fmadd_round_ps(a, b, c, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}
