// More live vectors than registers, at each size and level, against the same work in the registers of SSE.
#include <alloca.h>
#include <assert.h>
#include <setjmp.h>
#include <string.h>

#define APART __attribute__((noipa))
#define SIX(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5)
#define EACH(F) SIX(F, 1) SIX(F, 2) SIX(F, 3) SIX(F, 4) SIX(F, 5) SIX(F, 6)
#define LOAD(n) Vector v##n = *(Vector *)&data[n];
#define MIX(n) v##n = (v##n ^ carry) + (v##n >> 3); carry += v##n;
#define PASS_ON(n) { Vector next = v##n; v##n = carry; carry = next; }
#define STORE(n) *(Vector *)&data[n] = v##n;

static jmp_buf again;
static int has_avx;

APART static void destroy_vectors(void *keep) {
    if (has_avx) __asm__ volatile("vzeroall" : : : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                                  "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

// It keeps the low 16 bytes of ten registers, and no more.
APART __attribute__((ms_abi)) static void destroy_upper_halves(void) { destroy_vectors(0); }
APART static void jump_back(void) { longjmp(again, 1); }

#define KERNEL(name, attributes, bytes, pause) \
    APART attributes static void name(unsigned *data, int trips) { \
        typedef unsigned Vector __attribute__((vector_size(bytes), aligned(4))); \
        EACH(LOAD) \
        Vector carry = v10; \
        for (int trip = 0; trip < trips; trip++) { \
            EACH(MIX) \
            if (trip & 1) { pause; } \
            EACH(PASS_ON) \
        } \
        EACH(STORE) \
    }

#define LEVEL(name, attributes, bytes) \
    KERNEL(name##_leaf, attributes, bytes, ) \
    KERNEL(name##_calls, attributes, bytes, destroy_vectors(0)) \
    KERNEL(name##_microsoft, attributes, bytes, destroy_upper_halves()) \
    KERNEL(name##_moving, attributes, bytes, destroy_vectors(alloca(trip * 16))) \
    static Kernel *const name[] = {name##_leaf, name##_calls, name##_microsoft, name##_moving};

typedef void Kernel(unsigned *, int);
#define ON(features) __attribute__((target(features)))

KERNEL(plain_16, , 16, )
KERNEL(plain_32, , 32, )
KERNEL(plain_64, , 64, )
LEVEL(avx2, ON("avx2"), 32)
LEVEL(foundation_64, ON("avx512f"), 64)
LEVEL(all_64, ON("avx512vl,avx512bw,avx512dq"), 64)
KERNEL(foundation_32, ON("avx512f"), 32, )
KERNEL(all_16, ON("avx512vl,avx512bw,avx512dq"), 16, )
KERNEL(unaligned_entry, ON("avx2") __attribute__((force_align_arg_pointer)), 32, destroy_vectors(0))
KERNEL(jumping, ON("avx2"), 32, if (!setjmp(again)) jump_back())

static void compare(Kernel *reference, Kernel *subject) {
    unsigned expected[96], found[96];
    for (int i = 0; i < 96; i++) expected[i] = found[i] = i * 0x9e3779b9u;
    reference(expected, 5);
    subject(found, 5);
    assert(memcmp(expected, found, sizeof found) == 0);
}

int main(void) {
    has_avx = __builtin_cpu_supports("avx2");
    int has_foundation = __builtin_cpu_supports("avx512f");
    int has_all = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    for (int i = 0; i < 4; i++) {
        if (has_avx) compare(plain_32, avx2[i]);
        if (has_foundation) compare(plain_64, foundation_64[i]);
        if (has_all) compare(plain_64, all_64[i]);
    }
    if (has_avx) compare(plain_32, unaligned_entry), compare(plain_32, jumping);
    if (has_foundation) compare(plain_32, foundation_32);
    if (has_all) compare(plain_16, all_16);
}
