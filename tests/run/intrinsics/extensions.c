#include <assert.h>
#include <cpuid.h>
#include <immintrin.h>

__attribute__((target("sse4.2,pclmul"))) static void vectors(int one) {
    __m128i bytes = _mm_set_epi64x(0x0f0e0d0c0b0a0908, 0x0706050403020100 + one);
    assert(_mm_extract_epi32(_mm_shuffle_epi8(bytes, _mm_set1_epi32(0x00800f02)), 3) == 0x01000f02);
    assert(_mm_extract_epi8(_mm_blendv_epi8(bytes, _mm_set1_epi8(9), _mm_set1_epi16(0x80)), 2) == 9);
    assert(_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_set1_epi64x(3), _mm_set1_epi64x(one + 2), 0x10)) == 5);
    assert(_mm_cmpistri(_mm_cvtsi32_si128(5), bytes, _SIDD_CMP_EQUAL_ANY) == 5 && !_mm_testz_si128(bytes, bytes));
    assert(_mm_crc32_u8(0, one) == 0xf26b8303);
}

__attribute__((target("bmi,bmi2"))) static void bits(unsigned one) {
    assert(_pext_u32(0xabcd * one, 0xf0f0) == 0xac && _bzhi_u64(-1, 40 + one) == (1UL << 41) - 1);
    assert(_tzcnt_u32(one - 1) == 32 && _blsr_u32(12 * one) == 8);
}

int main(int one, char **argv) {
    unsigned a, b, c, d;
    assert(__get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2);
    __builtin_cpu_init();
    assert(__builtin_cpu_supports("sse2") && !__builtin_cpu_supports("pclmul") == !(c & bit_PCLMUL));
    if (c & bit_SSE4_2 && c & bit_PCLMUL) vectors(one);
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_BMI && b & bit_BMI2) bits(one);
}
