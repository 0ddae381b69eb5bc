// The indices of a gather or a scatter can lead anywhere, also from a null base.
// run
// not interpreted: it needs AVX2
// asm-count(twice): ^vpgather >= 2
// asm-count(from_local): ^vpgather >= 1
// asm-count(across_scatter): \(%rdi\) >= 2
#include <assert.h>
#include <immintrin.h>

#define WITH(features) __attribute__((noinline, target(features)))

static int table[64];

WITH("avx2") static int gathered(int index) {
    return _mm_cvtsi128_si32(_mm_i32gather_epi32(table, _mm_set1_epi32(index), 4));
}

WITH("avx2") int twice(int *p, __m128i indices) {
    p[40] = 1;
    __m128i first = _mm_i32gather_epi32(p, indices, 4);
    p[40] = 2;
    return 10 * _mm_cvtsi128_si32(first) + _mm_cvtsi128_si32(_mm_i32gather_epi32(p, indices, 4));
}

WITH("avx2") int from_local(int value) {
    int local[40];
    local[39] = value;
    return _mm_cvtsi128_si32(_mm_i32gather_epi32(local + 1, _mm_set1_epi32(38), 4));
}

WITH("avx2") int by_address(int value) {
    int local = value;
    return _mm_cvtsi128_si32(_mm_i64gather_epi32(0, _mm_set1_epi64x((long)&local), 1));
}

WITH("avx512f") int across_scatter(int *p) {
    int before = *p;
    _mm512_i64scatter_epi32(0, _mm512_set1_epi64((long)table), _mm256_set1_epi32(7), 1);
    return 10 * before + *p;
}

WITH("avx512f") int into_local(void) {
    int local[40] = {0};
    _mm512_mask_i32scatter_epi32(local, 1, _mm512_set1_epi32(39), _mm512_set1_epi32(8), 4);
    return local[39];
}

int main(void) {
    if (__builtin_cpu_supports("avx2")) {
        table[50] = 3;
        int first = gathered(50);
        table[50] = 4;
        assert(first == 3 && gathered(50) == 4);

        assert(twice(table, _mm_set1_epi32(40)) == 12);
        assert(from_local(5) == 5 && by_address(6) == 6);
    }
    if (__builtin_cpu_supports("avx512f")) {
        table[0] = 1;
        assert(across_scatter(table) == 17 && into_local() == 8);
    }
}
