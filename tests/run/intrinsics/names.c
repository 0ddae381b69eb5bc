// The name of an intrinsic behaves like that of an inline function in its header.
#include <assert.h>
#include <emmintrin.h>

// Its header is not included, so the name is free.
static int _mm_crc32_u8(int a) { return a + 1; }

// It may be declared again, or given another definition.
extern __m128i _mm_add_epi32(__m128i, __m128i);
static int calls;
static __m128i _mm_sub_epi32(__m128i a, __m128i b) {
    calls++;
    return (__m128i)((__v4si)a - (__v4si)b);
}

// A macro may wrap it.
#ifdef _mm_or_si128
#error a function is no macro
#endif
#define _mm_or_si128(a, b) (calls++, _mm_or_si128(a, b))

static __m128i apply(__m128i (*operation)(__m128i, __m128i), __m128i a) { return operation(a, a); }
static void (*const fence)(void) = _mm_lfence;

int main(void) {
    __m128i three = _mm_set1_epi32(3);
    assert(_mm_crc32_u8(1) == 2);
    assert(_mm_cvtsi128_si32(_mm_add_epi32(three, three)) == 6);
    assert(_mm_cvtsi128_si32(_mm_or_si128(_mm_sub_epi32(three, three), three)) == 3 && calls == 2);
    assert(_mm_cvtsi128_si32(apply(_mm_mul_epu32, three)) == 9);
    assert((_mm_extract_epi16)(three, 2) == 3);
    fence();

    int _mm_and_si128 = 5;
    assert(_mm_and_si128 == 5);
    _Static_assert(sizeof _mm_setzero_si64() == 8 && __has_builtin(__builtin_ia32_pause), "");
}
