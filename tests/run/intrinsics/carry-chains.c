// A carry reaches the next word whatever lies between the two, and whoever else reads it.
#include <stdlib.h>
#include <x86gprintrin.h>

typedef unsigned long long word;
typedef unsigned __int128 pair;
#define SEPARATE __attribute__((noipa))

static const word edges[] = {0, 1, 19, 0xffffffff, 1ull << 63, -19ull, -2ull, -1ull};
enum { EDGES = sizeof edges / sizeof *edges };

// The reference, which knows nothing of flags.
SEPARATE static int add(int carry, word a, word b, word *result) {
    pair sum = (pair)a + b + (carry != 0);
    *result = sum;
    return sum >> 64 != 0;
}

SEPARATE static int subtract(int borrow, word a, word b, word *result) {
    pair difference = (pair)a - b - (borrow != 0);
    *result = difference;
    return difference >> 64 != 0;
}

SEPARATE static int scramble_flags(word x) { return x > 5; }

#define CHAIN(name, step) \
    SEPARATE static int name(word *r, const word *a, const word *b) { \
        int carry = step(0, a[0], b[0], &r[0]); \
        carry = step(carry, a[1], b[1], &r[1]); \
        carry = step(carry, a[2], 19, &r[2]); \
        carry = step(carry, a[1], 0, &r[3]); \
        carry = step(carry, -19ull, b[2], &r[4]); \
        step(carry, a[0], b[1], &r[5]); \
        return 0; \
    } \
    SEPARATE static int name##_interrupted(word *r, const word *a, const word *b) { \
        word unused; \
        int first = step(b[2] & 6, a[0], b[0], &r[0]); \
        r[5] += a[2]; \
        int second = step(first, a[1], b[1], &r[1]); \
        int called = scramble_flags(r[1]); \
        int third = step(second, a[2], b[2], &unused); \
        int fork = step(second, a[1], a[1], &r[2]); \
        if (a[0] & 1) third = step(third, r[2], b[0], &r[3]); \
        return step(fork, r[0], r[1], &r[4]) + 2 * third + 4 * first + 8 * called; \
    } \
    SEPARATE static int name##_in_place(word *r, const word *a, const word *b) { \
        unsigned char carry = 0; \
        for (int i = 0; i < 2 + (b[0] & 1); i++) carry = step(carry, a[i], b[i], &r[i]); \
        carry = step(carry, r[1], r[0], &r[0]); \
        return step(carry, r[1], r[0], &r[1]); \
    }

CHAIN(sum, _addcarry_u64)
CHAIN(plain_sum, add)
CHAIN(difference, _subborrow_u64)
CHAIN(plain_difference, subtract)

SEPARATE static word sum_of_halves(word a, word b) {
    unsigned low, high;
    _addcarry_u32(_addcarry_u32(0, a, b, &low), a >> 32, b >> 32, &high);
    return (word)high << 32 | low;
}

// A third term that may be more than 1 is no carry.
SEPARATE static int overflows(word a, word b, unsigned char c, word *result) {
    word partial;
    return __builtin_add_overflow(a, b, &partial) | __builtin_add_overflow(partial, (word)c, result);
}

typedef int chain(word *, const word *, const word *);

static void compare(chain *tested, chain *reference, const word *a, const word *b) {
    word got[6] = {0}, wanted[6] = {0};
    if (tested(got, a, b) != reference(wanted, a, b)) abort();
    for (int i = 0; i < 6; i++)
        if (got[i] != wanted[i]) abort();
}

int main(void) {
    for (int choice = 0; choice < 1 << 18; choice += 331) {
        word terms[6];
        for (int i = 0; i < 6; i++) terms[i] = edges[(choice >> 3 * i) % EDGES];
        const word *a = terms, *b = terms + 3;

        compare(sum, plain_sum, a, b);
        compare(sum_interrupted, plain_sum_interrupted, a, b);
        compare(sum_in_place, plain_sum_in_place, a, b);
        compare(difference, plain_difference, a, b);
        compare(difference_interrupted, plain_difference_interrupted, a, b);
        compare(difference_in_place, plain_difference_in_place, a, b);
        if (sum_of_halves(a[0], b[0]) != a[0] + b[0]) abort();

        word result;
        pair whole = (pair)a[0] + b[0] + 20;
        if (overflows(a[0], b[0], 20, &result) != (whole >> 64 != 0) || result != (word)whole) abort();
    }
}
