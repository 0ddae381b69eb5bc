// A lane that is masked off touches no memory, and a masked store does not hide the stores before it.
#include <assert.h>
#include <immintrin.h>
#include <sys/mman.h>

__attribute__((target("avx2"))) static void at_the_edge(int *last) {
    __m256i first_two = _mm256_setr_epi32(-1, -1, 0, 0, 0, 0, 0, 0);
    last[0] = 5;
    last[1] = 6;
    __m256i loaded = _mm256_maskload_epi32(last, first_two);
    assert(_mm256_extract_epi32(loaded, 1) == 6 && _mm256_extract_epi32(loaded, 7) == 0);

    __m256i indices = _mm256_setr_epi32(1, 0, 9, 9, 9, 9, 9, 9);
    __m256i gathered = _mm256_mask_i32gather_epi32(indices, last, indices, first_two, 4);
    assert(_mm256_extract_epi32(gathered, 0) == 6 && _mm256_extract_epi32(gathered, 2) == 9);

    _mm256_maskstore_epi32(last, first_two, gathered);
    assert(last[0] == 6 && last[1] == 5);
}

__attribute__((target("avx2"))) static void in_a_local(void) {
    int local[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    _mm256_maskstore_epi32(local, _mm256_setr_epi32(0, -1, 0, 0, 0, 0, 0, 0), _mm256_set1_epi32(20));
    assert(local[0] == 1 && local[1] == 20 && local[7] == 8);

    // The indices lead backward from the base.
    __m128i gathered = _mm_i32gather_epi32(local + 7, _mm_setr_epi32(-7, -6, 0, 0), 4);
    local[0] = 0;
    assert(_mm_extract_epi32(gathered, 0) == 1 && _mm_extract_epi32(gathered, 1) == 20);
}

int main(void) {
    char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(pages != MAP_FAILED && mprotect(pages + 4096, 4096, PROT_NONE) == 0);
    if (__builtin_cpu_supports("avx2")) {
        at_the_edge((int *)(pages + 4096) - 2);
        in_a_local();
    }
}
