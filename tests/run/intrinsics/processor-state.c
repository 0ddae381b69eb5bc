// The intrinsics whose results change, which a comparison with GCC cannot judge.
#include <assert.h>
#include <x86intrin.h>

__attribute__((target("xsave"))) static void extended_state(void) {
    // The x87 and SSE are always enabled, and nothing as high as bit 32 is.
    long long enabled = _xgetbv(0);
    assert((enabled & 3) == 3 && enabled >> 32 == 0);

    static _Alignas(64) unsigned area[1024];
    unsigned control = _mm_getcsr();
    _xsave(area, 2);
    assert(area[6] == control);
}

__attribute__((target("rdrnd"))) static void random_numbers(void) {
    struct { unsigned short number, neighbour; } small = {0, 7};
    unsigned long long large = 0, seen = 0;
    for (int i = 0; i < 100; i++) {
        while (!_rdrand16_step(&small.number)) {}
        while (!__builtin_ia32_rdrand64_step(&large)) {}
        seen |= large;
    }
    assert(small.neighbour == 7 && seen >> 32 != 0);
}

// Its locals are in the red zone.
__attribute__((noinline)) static int flags_in_leaf(int value) {
    volatile int kept[4] = {value, value, value, value};
    unsigned long long flags = __readeflags();
    __writeeflags(flags);
    return kept[0] + kept[1] + kept[2] + kept[3] + (flags & 2);
}

int main(void) {
    static _Alignas(16) unsigned area[128];
    _fxsave64(area);
    assert(area[6] == _mm_getcsr());
    assert(flags_in_leaf(10) == 42);

    if (__builtin_cpu_supports("avx")) extended_state();
    if (__builtin_cpu_supports("rdrnd")) random_numbers();
}
