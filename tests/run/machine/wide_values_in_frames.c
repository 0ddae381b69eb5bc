// flags: -fexceptions -fPIC -fstack-protector-strong
// Wide vectors and masks outlive unwinding, jumps, calls for thread-local storage and the intrinsics that clear registers.
#include <assert.h>
#include <immintrin.h>
#include <pthread.h>

#define ON(features) __attribute__((noipa, target(features)))
typedef int eight __attribute__((vector_size(32)));

static int seen;
__thread int per_thread = 5;

__attribute__((noipa)) static void leave_thread(int really) { if (really) pthread_exit(0); }
ON("avx2") static void note(eight v) { seen += v[7]; }
__attribute__((target("avx2"))) static inline void on_leaving(eight *v) { note(*v); }

// Only the way that calls has a frame.
ON("avx2") static eight unwound(eight v, int how) {
    if (how == 0) return v;
    __attribute__((cleanup(on_leaving))) eight kept = v + v;
    leave_thread(how == 2);
    return kept + v;
}

ON("avx2") static void *thread(void *unused) {
    __attribute__((cleanup(on_leaving))) eight outer = unwound((eight){0} + 1, 0);
    outer += unwound(outer, 1);
    unwound(outer, 2);
    return 0;
}

static void *buffer[5];
__attribute__((noipa)) static void jump_back(void) { __builtin_longjmp(buffer, 1); }

ON("avx2") static eight jumped(eight v) {
    eight sum = v + per_thread;
    if (!__builtin_setjmp(buffer)) jump_back();
    return sum + v;
}

ON("avx2") static eight cleared(eight v, float narrow) {
    eight sum = v + v;
    __asm__ volatile("" : "+x"(sum));
    _mm256_zeroupper();
    sum += v;
    __asm__ volatile("" : "+x"(sum));
    _mm256_zeroall();
    return sum + (int)narrow;
}

// It saves ten vector registers above a frame that it realigns.
ON("avx2") __attribute__((ms_abi)) static int microsoft(eight v) {
    leave_thread(0);
    return cleared(v, 1)[7] + cleared(v + 1, 2)[7];
}

ON("avx2") static void check_vectors(double kept) {
    pthread_t other;
    assert(pthread_create(&other, 0, thread, 0) == 0 && pthread_join(other, 0) == 0);
    assert(seen == 2 + 8 + 4);
    assert(jumped((eight){0} + 1)[7] == 7);
    kept *= 2;
    assert(microsoft((eight){0} + 1) + kept == 15);
}

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9)
#define COMPARE(n) __mmask64 m##n = _mm512_cmpgt_epi8_mask(bytes, _mm512_set1_epi8(n * 7));
#define APPLY(n) sum = _mm512_mask_add_epi8(sum, m##n, sum, _mm512_set1_epi8(n + 1));
#define PASS_ON(n) { __mmask64 next = m##n; m##n = carry; carry = next; }

ON("avx512bw") static void check_masks(int trips) {
    signed char lanes[64];
    for (int i = 0; i < 64; i++) lanes[i] = i;
    __m512i bytes = _mm512_loadu_si512(lanes), sum = _mm512_setzero_si512();
    EACH(COMPARE)
    for (int trip = 0; trip < trips; trip++) {
        __mmask64 carry = m9;
        EACH(APPLY)
        if (trip == 1) leave_thread(0);
        EACH(PASS_ON)
    }
    _mm512_storeu_si512(lanes, sum);
    for (int i = 0; i < 64; i++) {
        signed char expected = 0;
        for (int trip = 0; trip < trips; trip++)
            for (int n = 0; n < 10; n++) expected += i > (n - trip + 10) % 10 * 7 ? n + 1 : 0;
        assert(lanes[i] == expected);
    }
}

int main(void) {
    if (__builtin_cpu_supports("avx2")) check_vectors(1.5);
    if (__builtin_cpu_supports("avx512bw")) check_masks(4);
}
