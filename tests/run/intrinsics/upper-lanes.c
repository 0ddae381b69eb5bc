// A sum or a product of the lowest lanes keeps the upper lanes of its first operand, even if the second is the cheaper
// one to overwrite.
#include <assert.h>
#include <emmintrin.h>

#define KEEPS_FIRST(type, intrinsic) \
    __attribute__((noipa)) static type with##intrinsic(type first, type second, type *copy, volatile int *flag) { \
        type result = intrinsic(first, second); \
        *flag = (int)result[0]; \
        *copy = first; \
        return result; \
    }

KEEPS_FIRST(__m128, _mm_add_ss)
KEEPS_FIRST(__m128, _mm_mul_ss)
KEEPS_FIRST(__m128d, _mm_add_sd)
KEEPS_FIRST(__m128d, _mm_mul_sd)

int main(void) {
    int lowest;
    __m128 floats = {2, 3, 4, 5};
    __m128 other_floats = {6, 7, 8, 9};
    assert(with_mm_add_ss(floats, other_floats, &floats, &lowest)[1] == 3 && lowest == 8);
    assert(with_mm_mul_ss(floats, other_floats, &floats, &lowest)[3] == 5 && lowest == 12);

    __m128d doubles = {2, 3};
    __m128d other_doubles = {6, 7};
    assert(with_mm_add_sd(doubles, other_doubles, &doubles, &lowest)[1] == 3 && lowest == 8);
    assert(with_mm_mul_sd(doubles, other_doubles, &doubles, &lowest)[1] == 3 && lowest == 12);
}
