// The carry of a long sum stays in the flag from word to word. It is saved only where the flags are needed meanwhile.
// asm-count(sum): ^adc >= 3
// asm-count(sum): ^(set|bt) <= 0
// asm-count(difference): ^sbb >= 2
// asm-count(difference): ^set <= 1
// asm-count(interrupted): ^bt >= 1
// asm-count(three_terms): ^adc <= 0
#include <x86gprintrin.h>

typedef unsigned long long word;
void notify(void);

void sum(word *r, const word *a, const word *b) {
    unsigned char carry = _addcarry_u64(0, a[0], b[0], &r[0]);
    carry = _addcarry_u64(carry, a[1], b[1], &r[1]);
    carry = _addcarry_u64(carry, a[2], b[2], &r[2]);
    _addcarry_u64(carry, a[3], b[3], &r[3]);
}

int difference(word *r, const word *a) {
    unsigned char borrow = _subborrow_u64(0, a[0], a[3], &r[0]);
    borrow = _subborrow_u64(borrow, a[1], 0, &r[1]);
    return _subborrow_u64(borrow, a[2], 19, &r[2]);
}

int interrupted(word *r, const word *a, unsigned char carry) {
    carry = _addcarry_u64(carry, a[0], a[1], &r[0]);
    notify();
    return _addcarry_u64(carry, a[2], a[3], &r[1]);
}

int three_terms(word a, word b, unsigned char c, word *result) {
    word partial;
    return __builtin_add_overflow(a, b, &partial) | __builtin_add_overflow(partial, (word)c, result);
}
