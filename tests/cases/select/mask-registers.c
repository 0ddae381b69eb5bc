// A mask stays in its register from the comparison that makes it to the instructions that use it.
// run
// not interpreted: it needs AVX-512
// asm-count(blended): ^kmov <= 0
// asm-count(blended): ^kandn >= 1
// asm-count(has_either): ^kmov <= 0
// asm-count(has_either): ^kortest >= 1
// asm-count(steps_below): ^kmov\w +%(k|e) <= 0
// asm-count(stored): ^kmovw +%k\d,\( >= 1
// asm-count(add_where): ^kmov <= 1
// asm-count(add_where): \{1to16\} >= 1
// A mask that arithmetic needs is copied out, and one of 8 bits has no logic of its own without AVX512DQ.
// asm-count(counted): ^kmovw +%k\d,%e >= 1
// asm-count(narrow): ^k\w+b\b <= 0
// asm-count(widened): ^kmov >= 2
#include <assert.h>
#include <immintrin.h>

#define FUNCTION __attribute__((noipa, target("avx512f")))

FUNCTION __m512i blended(__m512i a, __m512i b, __m512i c) {
    __mmask16 chosen = _mm512_cmplt_epi32_mask(a, b) & ~_mm512_cmpeq_epi32_mask(a, c);
    return _mm512_mask_add_epi32(a, chosen, a, b);
}

FUNCTION int has_either(__m512i a, __m512i b, __m512i c) {
    return (_mm512_cmpeq_epi32_mask(a, b) | _mm512_cmpeq_epi32_mask(a, c)) != 0;
}

FUNCTION __m512i steps_below(__m512i a, __m512i limit) {
    __m512i steps = _mm512_setzero_si512();
    __mmask16 running = 0xffff;
    do {
        a = _mm512_add_epi32(a, a);
        running = _mm512_mask_cmplt_epi32_mask(running, a, limit);
        steps = _mm512_mask_add_epi32(steps, running, steps, _mm512_set1_epi32(1));
    } while (running);
    return steps;
}

FUNCTION void stored(__mmask16 *to, __m512i a, __m512i b) { *to = _mm512_cmplt_epi32_mask(a, b); }

FUNCTION void add_where(int *rows, const int *addends, long count, __mmask16 where) {
    for (long row = 0; row < count; row++) {
        __m512i old = _mm512_loadu_si512(rows + 16 * row);
        _mm512_storeu_si512(rows + 16 * row, _mm512_mask_add_epi32(old, where, old, _mm512_set1_epi32(addends[row])));
    }
}

FUNCTION int counted(__m512i a, __m512i b) { return __builtin_popcount(_mm512_cmplt_epi32_mask(a, b)); }

FUNCTION unsigned narrow(__m512i a, __m512i b) {
    return (__mmask8)~(_mm512_cmplt_epi64_mask(a, b) | _mm512_cmpeq_epi64_mask(a, b));
}

// The bits that a cast drops must not come back when the mask is widened again.
FUNCTION __m512i widened(__m512i a, __m512i b) {
    __mmask8 low = (__mmask8)_mm512_cmplt_epi32_mask(a, b) + 0;
    volatile __mmask16 again = low;
    return _mm512_add_epi32(_mm512_maskz_mov_epi32(low, a), _mm512_maskz_mov_epi32(again, a));
}

FUNCTION void check(void) {
    __m512i numbers = _mm512_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    __m512i four = _mm512_set1_epi32(4);
    __m512i twenty = _mm512_set1_epi32(20);

    assert(_mm512_reduce_add_epi32(blended(numbers, four, _mm512_set1_epi32(2))) == 136 + 8);
    assert(has_either(numbers, twenty, four) && !has_either(numbers, twenty, twenty));
    assert(_mm512_reduce_add_epi32(steps_below(numbers, twenty)) == 4 + 3 + 2 + 2 + 5);

    __mmask16 masks[2] = {0, 77};
    stored(masks, four, numbers);
    assert(masks[0] == 0xfff0 && masks[1] == 77);

    int rows[32] = {0};
    add_where(rows, (int[]){5, 6}, 2, 0x8001);
    assert(rows[0] == 5 && rows[1] == 0 && rows[15] == 5 && rows[16] == 6 && rows[30] == 0);

    assert(counted(numbers, four) == 3);
    assert(narrow(numbers, four) == 0xfc);
    assert(_mm512_reduce_add_epi32(widened(numbers, twenty)) == 2 * 36);
}

int main(void) {
    if (__builtin_cpu_supports("avx512f")) check();
}
