# -finstrument-functions and -fsanitize-coverage= call the program's hooks.
cat >enter.c <<'.'
#include <stdio.h>
#define EXEMPT __attribute__((no_instrument_function))
int main(void), outer(int), leaf(int);
EXEMPT static const char *name(void *f) { return f == main ? "main" : f == outer ? "outer" : f == leaf ? "leaf" : "other"; }
EXEMPT void __cyg_profile_func_enter(void *function, void *site) { printf(site ? "(%s " : "no site", name(function)); }
EXEMPT void __cyg_profile_func_exit(void *function, void *site) { printf(site ? "%s)" : "no site", name(function)); }
static inline __attribute__((always_inline)) int forced(int x) { return x; }
static void undo(int *x) { leaf(*x); }
int leaf(int x) { if (x) return x; return 7; }
int outer(int x) { __attribute__((cleanup(undo))) int kept = x; return leaf(x) + leaf(0); }
int main(void) { return outer(1) != 8; }
int unused(void) { return FORCED; }
.
whole='(main (outer (leaf leaf)(leaf leaf)(other (leaf leaf)other)outer)main)'
weft -finstrument-functions -DFORCED=0 enter.c; prints "$whole" ./a.out
for flags in -g '-fexceptions' '-flto' '--coverage -fexceptions'; do
    weft -O2 --verify-each $flags -finstrument-functions '-DFORCED=forced(1)' enter.c; prints "$whole" ./a.out
done
weft -DFORCED=0 -finstrument-functions -finstrument-functions-exclude-function-list=eaf,und enter.c
prints '(main (outer outer)main)' ./a.out
weft -DFORCED=0 -finstrument-functions -finstrument-functions-exclude-file-list=none,nter. enter.c; prints '' ./a.out
weft -DFORCED=0 -finstrument-functions -fno-instrument-functions enter.c; prints '' ./a.out

# Under -fexceptions, the end of a thread leaves each function too.
cat >thread.c <<'.'
#include <pthread.h>
static int depth, deepest;
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *f, void *s) { deepest = ++depth; }
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *f, void *s) { depth--; }
static void stop(void) { pthread_exit(0); }
static void *work(void *nothing) { stop(); return nothing; }
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    return depth != 1 || deepest != 3;
}
.
for level in -O0 -O2; do weft $level -fexceptions -finstrument-functions -pthread thread.c; ./a.out; done

cat >fuzz.c <<'.'
#include <stdint.h>
#include <stdio.h>
#define HOOK __attribute__((no_sanitize_coverage)) void
static int blocks;
HOOK __sanitizer_cov_trace_pc(void) { blocks++; }
HOOK __sanitizer_cov_trace_const_cmp1(uint8_t a, uint8_t b) { printf("c1:%d,%d ", a, b); }
HOOK __sanitizer_cov_trace_const_cmp4(uint32_t a, uint32_t b) { printf("c4:%u,%u ", a, b); }
HOOK __sanitizer_cov_trace_cmp2(uint16_t a, uint16_t b) { printf("2:%d,%d ", a, b); }
HOOK __sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b) { printf("8:%lu,%lu ", a, b); }
HOOK __sanitizer_cov_trace_cmpf(float a, float b) { printf("f:%g,%g ", a, b); }
HOOK __sanitizer_cov_trace_cmpd(double a, double b) { printf("d:%g,%g ", a, b); }
HOOK __sanitizer_cov_trace_switch(uint64_t value, uint64_t *table) {
    printf("switch:%lu,%lu", value, table[1]);
    for (uint64_t i = 0; i < table[0]; i++) printf(",%lu", table[2 + i]);
}
int parse(signed char c, short s, short t, long l, long m, float f, double d) {
    if (c == -2 || c == 300 || s == t || l < m || f < 1.0f || d < 2.0) return 1;
    switch (s) { case 3: return 2; case 10 ... 12: return 3; }
    return 0;
}
__attribute__((no_sanitize_coverage)) int main(void) {
    parse('a', 4, 5, 9, 8, 1.5f, 2.5);
    if (blocks) printf("%d blocks", blocks);
    return 0;
}
.
for level in -O0 -O2; do
    weft $level --verify-each -w -fsanitize-coverage=trace-cmp fuzz.c
    prints 'c1:254,97 c4:300,97 2:4,5 8:9,8 f:1.5,1 d:2.5,2 switch:4,32,3,10,12' ./a.out
    weft $level -w -g -fsanitize-coverage=trace-pc,trace-cmp -fno-sanitize-coverage=trace-cmp fuzz.c
    prints '8 blocks' ./a.out
done
refuses trace-pc weft -c fuzz.c -fsanitize-coverage=trace-everything

# The hooks go in as C is lowered, so IR cannot be given any.
weft --emit-ir hello.c -o hello.wir
refuses "'-finstrument-functions' cannot be applied to IR" weft -c -finstrument-functions hello.wir
refuses "'-fsanitize-coverage=' cannot be applied to IR" weft -c -fsanitize-coverage=trace-pc hello.wir
quiet weft -c -finstrument-functions -fno-instrument-functions hello.wir
