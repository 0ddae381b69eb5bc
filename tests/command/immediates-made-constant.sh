# Inlining and unrolling make an immediate constant at every optimizing level, whatever the copies cost.
cat >in.c <<'END'
#include <emmintrin.h>

volatile int sink;
#define BULK(x) sink = x, sink = x + 1, sink = x + 2, sink = x + 3, sink = x + 4, sink = x + 5, sink = x + 6

static inline void mark(int group, int number) { __asm__ volatile("mark_%c0: nop" ::"i"(group * 10 + number)); }

static inline __m128i shift(__m128i v, int bytes) {
    BULK(10), BULK(20), BULK(30), BULK(40);
    return _mm_slli_si128(v, bytes);
}

__attribute__((noipa)) int sum(__m128i v) {
    int total = 0;
    for (int i = 0; i < 8; i++) {
        BULK(total);
        total += _mm_extract_epi16(v, i);
    }
    return total;
}

int main(void) {
    mark(1, 1);
    mark(1, 2);
    __m128i v = _mm_setr_epi16(1, 2, 3, 4, 5, 6, 7, 8);
    return sum(shift(v, 2)) != 28 || sum(shift(v, 4)) != 21;
}
END
for level in -O1 -Os -O2; do
    weft $level in.c -o program
    ./program
done
