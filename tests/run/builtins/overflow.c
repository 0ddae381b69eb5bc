/* Every mix of operand and result types, at the edges of each, against arithmetic in 128 bits. */
#include <assert.h>

typedef unsigned __int128 u128;
static volatile const long edges[] = {0, 1, -1, 2, 127, -128, 255, 1L << 31, -(1L << 31), (1L << 32) - 1, ~0UL >> 1, 1UL << 63};

#define CHECK(name, op, A, B, R) { \
    R result; \
    __int128 exact = (u128)(A)x op (u128)(B)y; \
    int wrapped = #op[0] == '*' && (A)x > 0 && (B)y > 0 && exact < 0; \
    assert(__builtin_##name##_overflow((A)x, (B)y, &result) == (wrapped || result != exact) && result == (R)exact); \
}
#define OPERATIONS(A, B, R) CHECK(add, +, A, B, R) CHECK(sub, -, A, B, R) CHECK(mul, *, A, B, R)
#define RESULTS(A, B) \
    OPERATIONS(A, B, signed char) OPERATIONS(A, B, unsigned) OPERATIONS(A, B, long) OPERATIONS(A, B, unsigned long) \
    OPERATIONS(A, B, __int128)

int main(void) {
    for (int i = 0; i < 144; i++) {
        long x = edges[i / 12], y = edges[i % 12];
        RESULTS(int, int) RESULTS(unsigned char, short) RESULTS(unsigned, int) RESULTS(long, long)
        RESULTS(long, unsigned long) RESULTS(unsigned long, unsigned long)
    }
    u128 wide;
    int narrow;
    assert(__builtin_add_overflow(~(u128)0, edges[1], &wide) && !__builtin_add_overflow(~(u128)0, edges[2], &wide));
    assert(__builtin_mul_overflow(wide, edges[2], &wide) && __builtin_sadd_overflow(edges[1], 0x7fffffff, &narrow));
    assert(__builtin_add_overflow_p(edges[4], 1, (signed char)0) && !__builtin_mul_overflow_p(edges[4], 2, (short)0));
}
