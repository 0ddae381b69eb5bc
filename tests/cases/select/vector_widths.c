// The vectorizer takes the widest registers that the features allow, the tuning prefers and the loop suits.
// asm-count(with_avx): %ymm <= 0
// asm-count(with_avx): ^vpaddd.*%xmm >= 1
// asm-count(with_avx2): ^vpaddd.*%ymm >= 1
// asm-count(tuned): %zmm <= 0
// asm-count(tuned): ^vpaddd.*%ymm >= 1
// asm-count(widest): ^vpaddd.*%zmm >= 1
// asm-count(short_distance): %ymm <= 0
// asm-count(short_distance): ^vpaddd.*%xmm >= 1
// asm-count(widening): ^vpmovzxbd +[^%]*\( >= 1
// asm-count(fetching): ^lea <= 0

#define SUM(name, options)                                                           \
    __attribute__((target(options))) void name(int *restrict out, int *in, long n)   \
    {                                                                                \
        for (long i = 0; i < n; i++)                                                 \
            out[i] += in[i];                                                         \
    }

SUM(with_avx, "avx")
SUM(with_avx2, "avx2")
SUM(tuned, "arch=skylake-avx512,prefer-vector-width=256")
SUM(widest, "arch=skylake-avx512,prefer-vector-width=512")

__attribute__((target("avx2"))) void short_distance(int *a, long n)
{
    for (long i = 0; i < n; i++)
        a[i + 4] = a[i] + 3;
}

__attribute__((target("avx2"))) void widening(int *restrict out, unsigned char *in, long n)
{
    for (long i = 0; i < n; i++)
        out[i] = in[i];
}

void fetching(char *p, long i) { __builtin_prefetch(p + i + 256); p[i] = 0; }
