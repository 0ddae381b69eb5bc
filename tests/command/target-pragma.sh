# The macros of features follow `#pragma GCC target`, whether the source is compiled or only preprocessed.
cat >in.c <<'END'
#define MUST(condition) _Static_assert(condition, #condition);
#define TARGET(text) _Pragma(#text)
typedef float eight __attribute__((vector_size(32)));
#pragma GCC push_options
#pragma GCC target("avx" "2", "bmi")
MUST(__AVX2__ && __SSE4_2__ && __POPCNT__ && __BMI__ && _Alignof(eight) == 32)
#pragma GCC push_options
TARGET(GCC target("fma,no-bmi"))
#if !__FMA__ || !__AVX2__ || defined __BMI__
#error the second pragma does not add to the first
#endif
#pragma GCC target("arch=core2")
#if !__core2__ || !__SSSE3__ || defined __AVX__ || defined __k8__
#error an architecture does not set the rest aside
#endif
#pragma GCC pop_options
#if !__BMI__ || defined __FMA__ || !__k8__
#error the inner pop fails
#endif
#pragma GCC pop_options
#if defined __AVX__ || !__SSE3__
#error the outer pop fails
#endif
MUST(_Alignof(eight) == 16)
#pragma GCC target("no-sse3")
#ifdef __SSE3__
#error a flag of the command line is not turned off
#endif
#pragma GCC reset_options
MUST(__SSE3__)
#pragma GCC target("lzcnt")
int leading(unsigned x) { return __builtin_clz(x); }
END
quiet weft -O2 -msse3 -S in.c
has lzcnt in.s
quiet weft -msse3 -E in.c -o in.i
quiet weft -O2 -msse3 -S in.i -o again.s
has lzcnt again.s
weft -msse3 -E -dM in.c >macros
has '#define __LZCNT__ 1' macros
lacks __AVX__ macros

# A feature that Weft lacks fails a probe, even one that uses nothing of it.
for probe in '#pragma GCC target("avx2,amx-tile")' '__attribute__((target("amx-tile"))) void declared(void);' \
    'static inline __attribute__((target_clones("amx-tile", "default"))) void unused(void) {}'; do
    echo "$probe" >in.c
    refuses '("amx-tile")'"' is not supported" weft -c in.c
done
printf '#pragma GCC target("arch=sapphirerapids,no-avx512fp16")\n__AVX512VL__ __AMX_TILE__\n' >in.c
weft -E -P in.c >out
has '1 __AMX_TILE__' out
echo '#pragma GCC target("tune=none")' >in.c
refuses "'tune=none' is unknown" weft -c in.c
