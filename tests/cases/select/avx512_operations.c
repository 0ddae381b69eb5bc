// The operators of C on vectors take what AVX-512 adds.
// flags: -march=icelake-client
// asm-count(rotated): ^vprold >= 1
// asm-count(unrelated_shifts): ^vpro <= 0
// asm-count(majority): ^vpternlog >= 1
// asm-count(majority): ^vp <= 1
// asm-count(four_inputs): ^vp <= 2
// asm-count(and_not): ^vpandn >= 1
// asm-count(product): ^vpmullq >= 1
// asm-count(narrow_product): ^vpmullq <= 0
// asm-count(signed_shift): ^vpsraq >= 1
// asm-count(each_shifted): ^vpsllvd >= 1
// asm-count(truncated): ^vpmovqd >= 1
// asm-count(converted): ^vcvtuqq2pd >= 1
// asm-count(plus_scalar): \{1to16\} >= 1
// asm-count(plus_constant): ^vpbroadcastd >= 1
// asm-count(compared): ^vpcmp.*%k >= 1
// asm-count(chosen): ^vpmovm2|^vpmovd2m <= 0
// asm-count(any_lanes): ^vpermt2d >= 1
// asm-count(groups): ^vshufi >= 1
// asm-count(window): ^valignd >= 1

typedef unsigned words __attribute__((vector_size(64)));
typedef unsigned half __attribute__((vector_size(32)));
typedef unsigned long longs __attribute__((vector_size(64)));
typedef long signed_longs __attribute__((vector_size(64)));
typedef double doubles __attribute__((vector_size(64)));

words rotated(words a) { return a << 7 | a >> 25; }
words unrelated_shifts(words a) { return a << 7 | a >> 24; }
words majority(words a, words b, words c) { return (a & b) | (c & (a | b)); }
words four_inputs(words a, words b, words c, words d) { return (a ^ b ^ c) & d; }
words and_not(words a, words b) { return ~a & b; }
longs product(longs a, longs b) { return a * b; }
longs narrow_product(longs a, longs b) { return (a >> 32) * (b & 0xffffffff); }
signed_longs signed_shift(signed_longs a) { return a >> 5; }
words each_shifted(words a, words counts) { return a << counts; }
half truncated(longs a) { return __builtin_convertvector(a, half); }
doubles converted(longs a) { return __builtin_convertvector(a, doubles); }
words plus_scalar(words a, unsigned *p) { return a + *p; }
words plus_constant(words a) { return a + 1000; }
words compared(words a, words b) { return a < b; }

__attribute__((target("prefer-vector-width=512"))) void chosen(int *restrict out, int *a, int *b, int n)
{
    for (int i = 0; i < n; i++) {
        int x = a[i], y = b[i];
        out[i] = x < 100 ? x + y : y ^ 5;
    }
}

words any_lanes(words a, words b)
{
    return __builtin_shufflevector(a, b, 31, 0, 17, 5, 9, 30, 2, 2, 19, 8, 4, 27, 1, 16, 3, 11);
}
longs groups(longs a, longs b) { return __builtin_shufflevector(a, b, 0, 1, 4, 5, 8, 9, 12, 13); }
longs window(longs a, longs b) { return __builtin_shufflevector(a, b, 3, 4, 5, 6, 7, 8, 9, 10); }
