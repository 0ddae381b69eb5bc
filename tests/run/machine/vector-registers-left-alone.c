// Assembly keeps a pattern in all sixteen vector registers while C code without SSE runs.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC target("no-sse")
#if defined __SSE__ || defined __SSE2__ || defined __SSE2_MATH__
#error the macros do not follow the pragma
#endif

#define APART __attribute__((noipa))
#define EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) \
    step(8) step(9) step(10) step(11) step(12) step(13) step(14) step(15)
#define LOAD(n) "movdqu " #n "*16(%0), %%xmm" #n "\n"
#define STORE(n) "movdqu %%xmm" #n ", " #n "*16(%0)\n"

typedef long pair __attribute__((vector_size(16)));
typedef int eight __attribute__((vector_size(32)));
struct mixed { double d; float f[2]; pair v; __float128 q; long double l; };
struct small { long word[5]; };
struct large { long word[300]; };
union pun { double d; long bits; };

static unsigned char pattern[256], found[256];
static struct large one, other;
static struct mixed first = {1.5, {2, 3}, {4, 5}, 6, 7}, second;
static eight wide[2] = {{1, 2, 3, 4, 5, 6, 7, 8}};

APART static long by_value(struct small s, struct large l) { return s.word[4] + l.word[299]; }

APART static long copies(long length) {
    struct small s = {0};
    for (int i = 0; i < 300; i++) one.word[i] = i;
    other = one;
    __builtin_memset(&one, 1, length);
    __builtin_memcpy(&s, &other.word[10], sizeof s);
    __builtin_memmove(&other.word[1], &other.word[0], 48);
    __builtin_memcpy(&other.word[20], &one, length);
    return by_value(s, other) + other.word[6] + (other.word[20] & 0xff) + other.word[29];
}

APART static long loops(long *restrict to, const long *restrict from, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) to[i] = 0;
    for (int i = 0; i < count; i++) sum += from[i] ^ to[count - 1 - i];
    for (int i = 0; i < count; i++) to[i] = from[i];
    to[0] = to[1] = to[2] = to[3] = 0;
    return sum + __builtin_popcountl(sum);
}

APART static long moves(struct mixed *to, const struct mixed *from, int count) {
    struct mixed local = *from;
    double kept = 0.5;
    for (int i = 0; i < count; i++) {
        double next = to->d;
        to->d = kept;
        kept = i & 1 ? local.d : next;
    }
    to->f[0] = count ? local.f[1] : 9.0f;
    to->v = count > 5 ? (pair){8, 9} : local.v;
    to->q = local.q;
    to->l = local.l;
    wide[1] = wide[0];
    return (union pun){kept}.bits;
}

APART static long variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    long sum = 0;
    while (count--) sum += va_arg(list, long);
    va_end(list);
    return sum;
}

APART __attribute__((ms_abi, zero_call_used_regs("all"))) static long microsoft(void) {
    return variadic(7, 1L, 2L, 3L, 4L, 5L, 6L, 7L);
}

APART static void run(long *results) {
    __asm__ volatile(EACH(LOAD) : : "r"(pattern) : "memory");
    results[0] = copies(72);
    results[1] = loops(other.word, one.word + 100, 100);
    results[2] = moves(&second, &first, 2);
    results[3] = microsoft();
    __asm__ volatile(EACH(STORE) : : "r"(found) : "memory");
}

#pragma GCC reset_options

int main(void) {
    for (int i = 0; i < 256; i++) pattern[i] = i * 7 + 1;
    long results[4];
    run(results);
    if (memcmp(pattern, found, sizeof found)) abort();
    if (results[0] != 14 + 299 + 5 + 1 + 29 || results[1] != 14950 + 8 || results[3] != 28) abort();
    if (results[2] != (union pun){1.5}.bits || second.d != 0 || second.f[0] != 3) abort();
    if (second.v[1] != 5 || second.q != 6 || second.l != 7 || wide[1][7] != 8) abort();
    return 0;
}
