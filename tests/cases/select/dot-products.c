// Either of two features gives a function the dot products of up to 256 bits, each in its own encoding.
// asm-count(with_avx): ^\{vex\} vpdpbusd >= 1
// asm-count(with_avx512): ^vpdpbusd >= 1
#include <immintrin.h>

__attribute__((target("avxvnni"))) __m256i with_avx(__m256i sums, __m256i a, __m256i b) {
    return _mm256_dpbusd_epi32(sums, a, b);
}

__attribute__((target("avx512vnni,avx512vl"))) __m256i with_avx512(__m256i sums, __m256i a, __m256i b) {
    return _mm256_dpbusd_epi32(sums, a, b);
}
