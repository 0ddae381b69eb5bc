// Passes see what an intrinsic reads and writes.
#include <assert.h>
#include <immintrin.h>
#include <string.h>

__attribute__((noinline)) static void stream(int *to, int value) { _mm_stream_si32(to, value); }

__attribute__((noinline, target("sse4.1"))) static int first_of(__m128i *from) {
    return _mm_cvtsi128_si32(_mm_stream_load_si128(from));
}

__attribute__((noinline, target("sse4.1"))) static int through_a_local(int value) {
    __m128i cell = _mm_set1_epi32(value);
    return _mm_cvtsi128_si32(_mm_stream_load_si128(&cell));
}

// Nothing but the intrinsic reads the array.
__attribute__((noipa, target("sse4.1"))) static int second_of_local(int a, int b) {
    _Alignas(16) int local[4] = {a, b, a, a};
    return _mm_extract_epi32(_mm_stream_load_si128((__m128i *)local), 1);
}

__attribute__((noinline)) static int either(const char *bytes, __m128i a) {
    __m128i b;
    if ((long)bytes % 16 == 0) b = _mm_load_si128((const __m128i *)bytes);
    else b = _mm_loadu_si128((const __m128i *)bytes);
    return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b));
}

__attribute__((noinline)) static int pick(__m128i a, int is_high) {
    return is_high ? _mm_cvtss_si32(_mm_shuffle_ps((__m128)a, (__m128)a, 3)) : _mm_extract_epi16(a, 1);
}

int main(void) {
    int word = 1;
    stream(&word, 2);
    assert(word == 2);

    _Alignas(16) char bytes[32] = "abcdefghijklmnop";
    _mm_maskmoveu_si128(_mm_set1_epi8('x'), _mm_set_epi64x(0, 0x8000), bytes);
    assert(memcmp(bytes, "axc", 3) == 0);
    assert(either(bytes, _mm_set1_epi8('x')) == 2 && either(bytes + 1, _mm_set1_epi8('x')) == 1);
    assert(pick(_mm_set1_epi16(5), 0) == 5);

    if (__builtin_cpu_supports("sse4.1")) {
        __m128i cell = _mm_set1_epi32(3);
        int before = first_of(&cell);
        cell = _mm_set1_epi32(4);
        assert(before == 3 && first_of(&cell) == 4);
        assert(second_of_local(0x1234, 0x5678) == 0x5678);
        assert(through_a_local(before + 2) == 5);
    }

    unsigned processor = -1;
    unsigned long long start = __rdtscp(&processor);
    assert(processor != -1u && start >> 32 != 0 && __rdtsc() >> 40 >= start >> 40);
    assert(*(void **)__builtin_thread_pointer() == __builtin_thread_pointer());

    volatile long double third = 1.0L / 3;
    long double kept = third * 3;
    _mm_empty();
    assert(kept + third > 1.3L);
}
