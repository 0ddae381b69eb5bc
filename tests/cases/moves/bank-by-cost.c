// A double that is only moved takes an integer register where one is free or that saves a spill, and not otherwise.
// asm-count(copied): xmm <= 0
// asm-count(copied_or_computed_with): movsd.*,.*\( <= 1
// asm-count(computed_with_in_both_arms): \(%rsi\) <= 1
// asm-count(across_hot_calls): xmm <= 0
// asm-count(across_a_rare_call): xmm >= 2
// asm-count(computed_with): xmm >= 3
// asm-count(integers_are_full): xmm >= 2
// asm-count(vectors_are_full): \(%rsp <= 0
void pause(void);
void copied(double *to, const double *from) { *to = *from; }
void copied_or_computed_with(double *to, const double *from, int copies) {
    if (copies)
        to[0] = *from;
    else
        to[1] = *from * 3;
}
void computed_with_in_both_arms(double *to, const double *from, int adds) {
    if (adds)
        to[0] = *from + 3;
    else
        to[1] = *from * 3;
}
void across_hot_calls(double *a, long count) {
    double carried = a[count];
    for (long i = 0; i < count; i++) {
        double next = a[i];
        a[i] = carried;
        pause();
        carried = next;
    }
}
void across_a_rare_call(double *a, int is_rare) {
    if (__builtin_expect(is_rare, 0)) {
        double saved = a[0];
        pause();
        a[1] = saved;
    }
    pause();
}
double computed_with(double *a) {
    double saved = a[0];
    pause();
    a[1] = saved;
    return saved * 3;
}
void integers_are_full(double *a, long *p, long *q, long *r, long *s, long count) {
    for (long i = 0; i < count; i++) {
        double saved = a[i];
        pause();
        a[i + 1] = saved;
        *p = *q + *r + *s;
    }
}
#define SIX(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5)
#define LOAD(n) double v##n = from[n];
#define STORE(n) to[3 * n] = v##n;
void vectors_are_full(double *to, const double *from) {
    SIX(LOAD, 1) SIX(LOAD, 2) SIX(LOAD, 3)
    SIX(STORE, 1) SIX(STORE, 2) SIX(STORE, 3)
}
