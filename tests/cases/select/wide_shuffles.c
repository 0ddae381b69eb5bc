// A shuffle of 32 bytes that one instruction does takes that instruction, and no other goes lane by lane.
// flags: -mavx2
// asm-count: ^vp(ins|ext)r <= 0
// asm-count(interleaved): ^vpunpckldq >= 1
// asm-count(interleaved_floats): ^vunpckhps >= 1
// asm-count(in_groups): ^vpshufd >= 1
// asm-count(halves): ^vperm2i128 >= 1
// asm-count(quadwords): ^vpermq >= 1
// asm-count(any_lanes): ^vpermd >= 1
// asm-count(blended): ^vpblendd >= 1
// asm-count(lowest): ^vpbroadcastd >= 1
// asm-count(shifted): ^vpslldq >= 1
// asm-count(shifted): ^v <= 1
// asm-count(joined): ^vinserti128 .*\( >= 1
// asm-count(repeated): ^vbroadcasti128 >= 1
// asm-count(stored_half): ^vextracti128 .*\( >= 1
// asm-count(low_half): ^v[^z] <= 0
// asm-count(widened): ^v <= 0
// asm-count(padded): ^v <= 1
// asm-count(even): ^v <= 2
// asm-count(reversed): ^v <= 2
// asm-count(upper_halves_woven): ^v <= 3
// asm-count(window): ^v <= 2
// asm-count(lane_everywhere): ^vmov[dq] <= 0
// asm-count(by_indices): ^vpermd >= 1
// asm-count(by_indices): rsp <= 0
// asm-count(transposed): ^v <= 2
#include <immintrin.h>

typedef int ints __attribute__((vector_size(32)));
typedef float floats __attribute__((vector_size(32)));
typedef char bytes __attribute__((vector_size(32)));

ints interleaved(ints a, ints b) { return __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13); }
floats interleaved_floats(floats a, floats b) { return __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15); }
ints in_groups(ints a) { return __builtin_shufflevector(a, a, 3, 0, 1, 2, 7, 4, 5, 6); }
ints halves(ints a, ints b) { return __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15); }
ints quadwords(ints a) { return __builtin_shufflevector(a, a, 0, 1, 4, 5, 2, 3, 6, 7); }
ints any_lanes(ints a) { return __builtin_shufflevector(a, a, 7, 0, 5, 2, 2, 6, 1, 3); }
ints blended(ints a, ints b) { return __builtin_shufflevector(a, b, 0, 9, 10, 3, 4, 5, 14, 7); }
ints lowest(ints a) { return __builtin_shufflevector(a, a, 0, 0, 0, 0, 0, 0, 0, 0); }
__m256i shifted(__m256i a) { return _mm256_slli_si256(a, 8); }

__m256i joined(__m256i a, __m128i *p) { return _mm256_inserti128_si256(a, _mm_loadu_si128(p), 1); }
__m256i repeated(__m128i *p) { return _mm256_broadcastsi128_si256(_mm_loadu_si128(p)); }
void stored_half(__m128i *p, __m256i a) { _mm_storeu_si128(p, _mm256_extracti128_si256(a, 1)); }
__m128i low_half(__m256i a) { return _mm256_castsi256_si128(a); }
__m256i widened(__m128i a) { return _mm256_castsi128_si256(a); }
__m256i padded(__m128i a) { return _mm256_zextsi128_si256(a); }

ints even(ints a, ints b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14); }
bytes reversed(bytes a)
{
    return __builtin_shufflevector(a, a, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12,
                                   11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}
ints upper_halves_woven(ints a, ints b) { return __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15); }
ints window(ints a, ints b) { return __builtin_shufflevector(a, b, 1, 2, 3, 4, 5, 6, 7, 8); }
ints lane_everywhere(ints a) { return (ints){0} + a[5]; }
ints by_indices(ints a, ints indices) { return __builtin_shuffle(a, indices); }

// Merged into one, these two would take more.
ints transposed(ints a, ints b)
{
    ints woven = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
    return __builtin_shufflevector(woven, a, 4, 5, 6, 7, 12, 13, 14, 15);
}
