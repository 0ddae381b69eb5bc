# gdb finds wide vectors in their registers, and variables in a frame that is realigned.
# needs: gdb
cat >wide.c <<'END'
typedef int eight __attribute__((vector_size(32)));
volatile int seed;
__attribute__((noipa)) void stop(void *keep) {}
__attribute__((noipa, target("avx2"))) int wide(eight given) {
    eight doubled = given + given;
    stop(0);
    return doubled[7] + doubled[0] * doubled[seed];
}
__attribute__((noipa)) int aligned(int a, int b, int c, int d, int e, int f, int seventh) {
    _Alignas(64) int line[2] = {41, 42};
    _Alignas(256) int page[2] = {43, 44};
    stop(line), stop(page);
    return seventh;
}
__attribute__((target("avx2"))) int passes(void) { return wide((eight){1, 2, 3, 4, 5, 6, 7, 8}) + 1; }
int main(void) { return aligned(1, 2, 3, 4, 5, 6, 7) + (__builtin_cpu_supports("avx2") && passes()); }
END
for level in -O0 -O2; do
    quiet weft -g $level wide.c -o wide
    gdb -nx -batch -ex 'tbreak stop' -ex 'break wide' -ex run -ex bt -ex up -ex 'info locals' -ex continue -ex 'print given' \
        -ex 'tbreak stop' -ex continue -ex up -ex 'info locals' ./wide >shown 2>&1 || true
    has 'seventh=7' shown
    has 'line = {41, 42}' shown
    has 'page = {43, 44}' shown
    has ' in main ' shown
    if grep -qw avx2 /proc/cpuinfo; then
        has '{1, 2, 3, 4, 5, 6, 7, 8}' shown
        has 'doubled = {2, 4, 6, 8, 10, 12, 14, 16}' shown
    fi
done

# The registers of AVX-512 have their numbers, whether or not this processor can run the code.
cat >masked.c <<'END'
#include <immintrin.h>
__m512i masked(__m512i a, __m512i b) {
    __mmask16 greater = _mm512_cmpgt_epi32_mask(a, b);
    __asm__ volatile("nop" : : : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7");
    return _mm512_mask_add_epi32(a, greater, a, b);
}
END
quiet weft -g -O2 -mavx512f -c masked.c
readelf --debug-dump=loc masked.o >places
has '(xmm16)' places
has '(k1)' places
