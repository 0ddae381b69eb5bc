// Each operator on vectors of each lane type and of several sizes gives what it gives on the lanes one by one.
// flags: -fwrapv
#include <assert.h>

#ifndef FOR_SIZES
#define FOR_SIZES(test, name, lane) test(name, lane, 8) test(name, lane, 32)
#endif

static unsigned long state = 1;

// Edges of the range are frequent, and so are equal neighbours.
static unsigned long draw(int bits) {
    state = state * 6364136223846793005 + 1442695040888963407;
    unsigned long number = state >> 20 ^ state << 17;
    switch (state >> 61) {
    case 0: return number % 3 - 1;
    case 1: return (1ul << (bits - 1)) + number % 3 - 1;
    default: return number;
    }
}

#define EACH for (int i = 0; i < count; i++)
#define CHECK(vector, scalar)                                                                                          \
    {                                                                                                                  \
        __auto_type result = vector;                                                                                   \
        EACH assert(result[i] == (__typeof__(result[0]))(scalar));                                                     \
    }
#define ARITHMETIC(op) CHECK(a op b, (unsigned long)a[i] op b[i])
#define EXACT(op, right) CHECK(a op right, a[i] op right[i])
#define BY_SCALAR(op, right) CHECK(a op (right), a[i] op (right))
#define COMPARE(op) CHECK(a op b, -(a[i] op b[i]))
#define COMPARISONS COMPARE(==) COMPARE(!=) COMPARE(<) COMPARE(<=) COMPARE(>) COMPARE(>=)
#define CONVERT(from, to)                                                                                              \
    CHECK(__builtin_convertvector(from, to __attribute__((vector_size(count * sizeof(to))))), from[i])

#define BEGIN(name, lane, size)                                                                                        \
    static void name##_##size(void) {                                                                                  \
        typedef lane vector __attribute__((vector_size(size)));                                                        \
        enum { count = size / sizeof(lane), bits = 8 * sizeof(lane) };                                                 \
        vector a, b;

#define INTEGERS(name, lane, size)                                                                                     \
    BEGIN(name, lane, size)                                                                                            \
    vector counts, divisors;                                                                                           \
    int by = draw(8) % bits;                                                                                           \
    EACH a[i] = draw(bits), b[i] = draw(bits), counts[i] = draw(8) % bits;                                             \
    EACH divisors[i] = b[i] == 0 || b[i] == (lane)-1 ? 5 : b[i];                                                       \
    ARITHMETIC(+) ARITHMETIC(-) ARITHMETIC(*) ARITHMETIC(&) ARITHMETIC(|) ARITHMETIC(^) COMPARISONS                    \
    EXACT(/, divisors) EXACT(%, divisors) EXACT(<<, counts) EXACT(>>, counts)                                          \
    BY_SCALAR(<<, 3) BY_SCALAR(>>, 3) BY_SCALAR(>>, bits - 1) BY_SCALAR(<<, by) BY_SCALAR(>>, by)                      \
    BY_SCALAR(/, 7) BY_SCALAR(/, 8) BY_SCALAR(%, 10) BY_SCALAR(*, 4) BY_SCALAR(+, b[0])                                \
    CHECK(-a, -(unsigned long)a[i]) CHECK(~a & b, ~a[i] & b[i]) CHECK(by & 1 ? a : b, by & 1 ? a[i] : b[i])            \
    CHECK(__builtin_shuffle(a, b), a[b[i] & (count - 1)])                                                              \
    CHECK(__builtin_shuffle(a, counts, b), (b[i] & count ? counts : a)[b[i] & (count - 1)])                            \
    CONVERT(a, char) CONVERT(a, short) CONVERT(a, int) CONVERT(a, long) CONVERT(a, float) CONVERT(a, double)           \
    }

#define FLOATS(name, lane, size)                                                                                       \
    BEGIN(name, lane, size)                                                                                            \
    vector small;                                                                                                      \
    EACH a[i] = (int)draw(32), b[i] = (int)draw(32) | 1, small[i] = draw(8) % 1000 / 8.0;                              \
    EXACT(+, b) EXACT(-, b) EXACT(*, b) EXACT(/, b) BY_SCALAR(*, 2) CHECK(-a, -a[i])                                   \
    CONVERT(small, unsigned char) CONVERT(-small, short) CONVERT(-small, int) CONVERT(small, unsigned)                 \
    CONVERT(a, long) CONVERT(a, float) CONVERT(a, double)                                                              \
    b[draw(8) % count] = __builtin_nan("");                                                                            \
    COMPARISONS                                                                                                        \
    }

#define FOR_ALL(integers, floats)                                                                                      \
    FOR_SIZES(integers, s8, signed char) FOR_SIZES(integers, u8, unsigned char)                                        \
    FOR_SIZES(integers, s16, short) FOR_SIZES(integers, u16, unsigned short)                                           \
    FOR_SIZES(integers, s32, int) FOR_SIZES(integers, u32, unsigned)                                                   \
    FOR_SIZES(integers, s64, long) FOR_SIZES(integers, u64, unsigned long)                                             \
    FOR_SIZES(floats, f32, float) FOR_SIZES(floats, f64, double)                                                       \
    integers(s8, signed char, 2) integers(u16, unsigned short, 4) integers(s32, int, 256) integers(u64, unsigned long, 512)

FOR_ALL(INTEGERS, FLOATS)

int main(void) {
#define RUN(name, lane, size) name##_##size();
    for (int trial = 0; trial < 40; trial++) {
        FOR_ALL(RUN, RUN)
    }
}
