// Operands in the registers of AVX and AVX-512. Those that the processor lacks are only assembled.
#include <assert.h>

typedef int four __attribute__((vector_size(16)));
typedef int eight __attribute__((vector_size(32)));
typedef int sixteen __attribute__((vector_size(64)));

#define ON(features) __attribute__((noipa, target(features)))
#define LOW "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
            "ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15"

ON("avx2") static void check_avx2(int seed) {
    eight a = (eight){1, 2, 3, 4, 5, 6, 7, 8} + seed, b = a, sum;
    __asm__("vpaddd %2, %1, %0" : "=x"(sum) : "v"(a), "xm"(b));
    __asm__("vpxor %0, %0, %0; vpaddd %1, %1, %0" : "=&x"(b) : "x"(a), "0"(a));
    __asm__ volatile("vzeroall" : : : LOW);
    assert(sum[7] == 16 + 2 * seed && b[7] == sum[7]);

    four upper;
    __asm__("vextract%~128 $1, %1, %0\n\t%vpaddd %x1, %d0" : "=&x"(upper) : "x"(a));
    assert(upper[0] == 6 + 2 * seed);
    __asm__("vinserti128 $1, %1, %t1, %0" : "=Yz"(b) : "x"(upper));
    assert(b[4] == upper[0]);

    register eight named __asm__("ymm9") = a;
    __asm__("vpslld $1, %%ymm9, %%ymm9" : "+x"(named));
    assert(named[6] == 14 + 2 * seed);
}

ON("avx512f") static void check_foundation(int seed) {
    sixteen a = (sixteen){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16} + seed, b = {0};
    unsigned short mask;
    __asm__("vpcmpgtd %2, %1, %0" : "=k"(mask) : "v"(a), "v"(b + seed + 12));
    __asm__("vpaddd %1, %1, %0%{%2%}" : "+v"(b) : "v"(a), "Yk"(mask) : LOW, "k1", "zmm16");
    assert(mask == 0xf000 && b[11] == 0 && b[15] == 32 + 2 * seed);

    register sixteen upper __asm__("zmm29") = a;
    register double scalar __asm__("xmm17") = seed;
    register unsigned short first __asm__("k0") = 0x0f0f;
    __asm__("vpslld $1, %%zmm29, %%zmm29; vaddsd %%xmm17, %1, %1; knotw %%k0, %%k0" : "+v"(upper), "+v"(scalar), "+k"(first));
    assert(upper[15] == 32 + 2 * seed && scalar == 2 * seed && first == 0xf0f0);
}

#define SIX(a) "v"(a + 1), "v"(a + 2), "v"(a + 3), "v"(a + 4), "v"(a + 5), "v"(a + 6)

ON("avx512vl,avx512bw") static void check_all(int seed) {
    eight a = (eight){1, 2, 3, 4, 5, 6, 7, 8} + seed, sum;
    __asm__("vpaddd %1, %24, %0; vpcmpeqd %25, %25, %25" : "=&v"(sum) : SIX(a), SIX(a + 10), SIX(a + 20), SIX(a + 30), "x"(a - a - 1));
    assert(sum[7] == 53 + 2 * seed);

    unsigned long wide = 3UL << 40, shifted;
    __asm__("kshiftlq $20, %1, %0" : "=k"(shifted) : "k"(wide + seed));
    assert(shifted == (wide + seed) << 20);

    sixteen whole;
    __asm__("vinserti64x4 $1, %1, %g1, %0" : "=v"(whole) : "v"(a));
    assert(whole[15] == a[7]);
}

int main(void) {
    if (__builtin_cpu_supports("avx2")) check_avx2(100);
    if (__builtin_cpu_supports("avx512f")) check_foundation(100);
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) check_all(100);
}
