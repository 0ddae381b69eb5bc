// At -Og too, a function is inlined if an immediate in it waits for a constant argument.
// flags: -Og
#include <emmintrin.h>

#ifdef __OPTIMIZE__
static inline int immediate(int number) {
    int result;
    __asm__("movl %1, %0" : "=r"(result) : "i"(number + 1));
    return result;
}

static inline int passed_on(int number) { return immediate(2 * number); }
static inline int lane(__m128i vector, int index) { return _mm_extract_epi16(vector, index); }
#else
#define passed_on(number) (2 * (number) + 1)
#define lane _mm_extract_epi16
#endif

int main(void) {
    int five = 5;
    return passed_on(3) + passed_on(five) != 18 || lane(_mm_set_epi16(7, 6, 5, 4, 3, 2, 1, 0), 6) != 6;
}
