#include <assert.h>
#include <string.h>

typedef int v4si __attribute__((vector_size(16)));
typedef unsigned char v16qu __attribute__((vector_size(16)));
typedef short v8hi __attribute__((vector_size(16)));
typedef long v2di __attribute__((vector_size(16)));
typedef float v4sf __attribute__((vector_size(16)));
typedef double v2df __attribute__((vector_size(16)));
typedef short v4hi __attribute__((vector_size(8)));
typedef double v4df __attribute__((vector_size(32)));

#define LANES(v) (int)(sizeof v / sizeof v[0])
#define EACH(expression, lane) \
    { __auto_type r = expression; for (int i = 0; i < LANES(r); i++) assert(r[i] == (__typeof__(r[0]))(lane)); }
#define OPERATOR(op) EACH(a op b, a[i] op b[i])
#define COMPARISON(op) EACH(a op b, -(a[i] op b[i]))
#define ARITHMETIC(type) \
    type a, b; \
    for (int i = 0; i < LANES(a); i++) a[i] = seed * (i % 2 ? i + 1 : -40 - i), b[i] = i % 3 + seed; \
    OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/) EACH(-a, -a[i]) EACH(a * 3, a[i] * 3) \
    COMPARISON(==) COMPARISON(!=) COMPARISON(<) COMPARISON(<=) COMPARISON(>) COMPARISON(>=)
#define INTEGERS(type) { \
    ARITHMETIC(type) OPERATOR(%) OPERATOR(&) OPERATOR(|) OPERATOR(^) OPERATOR(>>) \
    EACH(~a, ~a[i]) EACH(a >> 2, a[i] >> 2) EACH(b << seed, b[i] << seed) \
}

int main(int seed, char **argv) {
    INTEGERS(v4si) INTEGERS(v16qu) INTEGERS(v8hi) INTEGERS(v2di) INTEGERS(v4hi)
    { ARITHMETIC(v4sf) } { ARITHMETIC(v2df) } { ARITHMETIC(v4df) }

    v4si a = {seed, 2, 3, 4}, b = a + 10;
    EACH(__builtin_shuffle(a, (v4si){7, 2, 1, 0}), 4 - i)
    EACH(__builtin_shuffle(a, b, a * 2), ((int[]){3, 11, 13, 1})[i])
    EACH(__builtin_shufflevector(a, b, 5, 0), i ? 1 : 12)
    EACH(__builtin_convertvector(a, v4df), i + 1)
    EACH(b++, 11 + i) EACH(b, 12 + i)
    assert(((v2di)a)[1] == 0x400000003 && (long)((v4hi){1, 0, 0, seed}) == 0x1000000000001);
}
