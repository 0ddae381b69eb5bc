// FMA4's intrinsics are its own instructions, in a function that asks for them.
// asm-count(sum): ^vfmaddpd +%ymm2,%ymm1,%ymm0,%ymm0 >= 1
// asm-count(from_memory): ^vfnmaddps +\(%rdi\),%xmm1,%xmm0,%xmm0 >= 1
// asm-count(lowest): ^vfmsubsd +%xmm2,%xmm1,%xmm0,%xmm0 >= 1
#include <x86intrin.h>

#pragma GCC push_options
#pragma GCC target("fma4")
#ifndef __FMA4__
#error the pragma defines the macro
#endif
__m256d sum(__m256d a, __m256d b, __m256d c) { return _mm256_macc_pd(a, b, c); }
__m128 from_memory(__m128 a, __m128 b, __m128 *c) { return _mm_nmacc_ps(a, b, *c); }
__m128d lowest(__m128d a, __m128d b, __m128d c) { return _mm_msub_sd(a, b, c); }
#pragma GCC pop_options

__attribute__((target_clones("fma4", "default"))) double cloned(double x) { return x + 1; }
