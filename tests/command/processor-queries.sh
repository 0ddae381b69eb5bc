# needs: gcc-12
# `__builtin_cpu_supports` and `__builtin_cpu_is` read the same bits of libgcc's variables as GCC's do.
features='cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi bmi2 aes pclmul
    avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw avx5124fmaps
    avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx
    abm cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp lzcnt
    movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx
    sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 amx-bf16 uintr hreset
    kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4'
processors='amd intel atom slm core2 corei7 nehalem westmere sandybridge ivybridge haswell broadwell skylake
    skylake-avx512 cannonlake icelake-client icelake-server cascadelake tigerlake cooperlake sapphirerapids alderlake
    rocketlake bonnell silvermont goldmont goldmont-plus tremont knl knm amdfam10h barcelona amdfam15h bdver3 bdver4
    btver2 amdfam17h znver1 znver2 amdfam19h znver3'
{
    printf '#include <stdio.h>\nvoid ask(void) {\n'
    for name in $features; do echo "if (__builtin_cpu_supports(\"$name\")) puts(\"$name\");"; done
    for name in $processors; do echo "if (__builtin_cpu_is(\"$name\")) puts(\"$name\");"; done
    # GCC 12 looks for these five in the wrong word, or under another's number.
    printf '#ifdef __WEFT__\n#define IS(name, word, number) __builtin_cpu_is(name)\n'
    printf '#else\nextern unsigned model[4] __asm__("__cpu_model");\n'
    printf '#define IS(name, word, number) model[word] == number\n#endif\n'
    for row in '"shanghai", 2, 5' '"istanbul", 2, 6' '"bdver1", 2, 7' '"bdver2", 2, 8' '"btver1", 1, 8'; do
        echo "if (IS($row)) puts(${row%%,*});"
    done
    echo '}'
} >ask.c
cat >main.c <<'END'
#include <stdio.h>
unsigned __cpu_model[4], __cpu_features2[3];
void ask(void);
static void try(unsigned *word, unsigned value) {
    *word = value;
    ask();
    puts("-");
    *word = 0;
}
int main(void) {
    for (unsigned n = 0; n < 32; n++) {
        for (int i = 0; i < 3; i++) try(&__cpu_model[i], n), try(&__cpu_features2[i], 1u << n);
        try(&__cpu_model[3], 1u << n);
    }
}
END
gcc-12 ask.c main.c && ./a.out >wanted
weft -O2 ask.c main.c && ./a.out >got
has x86-64-v4 got
diff wanted got

echo 'int f(void) { return __builtin_cpu_is("avx2"); }' >in.c
refuses "'__builtin_cpu_is' is not supported" weft -c in.c
