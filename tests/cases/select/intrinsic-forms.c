// The arguments of an intrinsic choose the form of its instruction.
// flags: -march=x86-64-v4
// asm-count(all_lanes): %k <= 0
// asm-count(most_lanes): \{%k\d\}$ >= 1
// asm-count(into_zeros): \{z\} >= 1
// asm-count(by_constant): ^vpslld +\$0x3 >= 1
// asm-count(by_variable): ^vpslld +%xmm >= 1
// asm-count(load_first): ^vpcmpnled +\( >= 1
// asm-count(current_mode): ^vaddps +\( >= 1
// asm-count(own_mode): ^vaddps +\{rd-sae\},%zmm >= 1
// asm-count(quietly): ^vmaxps +\{sae\},%zmm >= 1
// asm-count(wider_lane): 1to <= 0
#include <immintrin.h>

__m512i all_lanes(__m512i a, __m512i b) { return _mm512_mask_add_epi32(a, 0xffff, a, b); }
__m512i most_lanes(__m512i a, __m512i b) { return _mm512_mask_add_epi32(a, 0x7fff, a, b); }
__m512i into_zeros(__mmask16 k, __m512i a) { return _mm512_mask_abs_epi32(_mm512_setzero_si512(), k, a); }

__m512i by_constant(__mmask16 k, __m512i a) { return _mm512_maskz_slli_epi32(k, a, 3); }
__m512i by_variable(__mmask16 k, __m512i a, unsigned n) { return _mm512_maskz_slli_epi32(k, a, n); }

__mmask16 load_first(const __m512i *p, __m512i b) { return _mm512_cmplt_epi32_mask(*p, b); }

// A rounding mode leaves no room for an address.
__m512 current_mode(__m512 a, const __m512 *p) { return _mm512_add_round_ps(a, *p, _MM_FROUND_CUR_DIRECTION); }
__m512 own_mode(__m512 a, const __m512 *p) { return _mm512_add_round_ps(a, *p, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
__m512 quietly(__m512 a, __m512 b) { return _mm512_max_round_ps(a, b, _MM_FROUND_NO_EXC); }

__m512i wider_lane(__mmask16 k, __m512i a, const long long *p) { return _mm512_maskz_add_epi32(k, a, _mm512_set1_epi64(*p)); }
