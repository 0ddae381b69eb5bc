// A statement that updates more than half of the registers in place sends none of them through memory.
// run
// asm-count(vectors): rsp <= 0
// asm-count(numbers): \(%rsp\) <= 0

typedef int lanes __attribute__((vector_size(16)));

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8)
#define START(n) __typeof__(*in) v##n = in[n];
#define STEP(n) v##n += in[i];
#define SUM(n) +(v##n << n)

#define ACCUMULATE(name, type, kind)                                                                                   \
    __attribute__((noinline)) type name(type *in, long count)                                                          \
    {                                                                                                                  \
        EACH(START)                                                                                                    \
        for (long i = 0; i < count; i++) {                                                                             \
            EACH(STEP)                                                                                                 \
            __asm__("" : kind(v0), kind(v1), kind(v2), kind(v3), kind(v4), kind(v5), kind(v6), kind(v7), kind(v8));    \
        }                                                                                                              \
        return EACH(SUM);                                                                                              \
    }

ACCUMULATE(vectors, lanes, "+x")
ACCUMULATE(numbers, long, "+r")

int main(void)
{
    lanes some_vectors[9];
    long some_numbers[9], expected = 0;
    for (int n = 0; n < 9; n++) {
        some_vectors[n] = (lanes){0} + n;
        some_numbers[n] = n;
        expected += (n + 36) << n;
    }
    return vectors(some_vectors, 9)[3] != expected || numbers(some_numbers, 9) != expected;
}
