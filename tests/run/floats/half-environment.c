// flags: -frounding-math
// Rounding to _Float16 follows the rounding mode and raises exceptions, in libgcc and in the processor.
#include <fenv.h>

#define CHECK(condition) do { if (!(condition)) __builtin_abort(); } while (0)

volatile _Float16 sink;

#define TEST(name, attributes) attributes static void name(float between, float huge) { \
    fesetround(FE_UPWARD); \
    sink = between; \
    CHECK(sink == 2050); \
    sink = 2049.0f; \
    CHECK(sink == 2050); \
    fesetround(FE_DOWNWARD); \
    sink = between; \
    CHECK(sink == 2048); \
    fesetround(FE_TONEAREST); \
    feclearexcept(FE_ALL_EXCEPT); \
    for (int i = 0; i < 3; i++) \
        if (sink < 0) sink = huge; \
    CHECK(!fetestexcept(FE_ALL_EXCEPT)); \
    sink = huge; \
    CHECK(fetestexcept(FE_OVERFLOW) && __builtin_isinf(sink)); \
}

TEST(in_library, __attribute__((noinline)))
TEST(in_processor, __attribute__((noinline, target("f16c"))))

int main(void) {
    in_library(2049, 1e9);
    if (__builtin_cpu_supports("f16c")) in_processor(2049, 1e9);
}
