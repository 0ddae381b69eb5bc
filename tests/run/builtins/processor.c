#include <assert.h>
#include <cpuid.h>
#include <unwind.h>

static _Unwind_Reason_Code count(struct _Unwind_Context *frame, void *total) {
    *(int *)total += _Unwind_GetIP(frame) != 0;
    return _URC_NO_REASON;
}

__attribute__((noipa)) static int depth(int more) {
    int total = 0;
    __builtin_unwind_init();
    if (more) total = depth(more - 1); else _Unwind_Backtrace(count, &total);
    __asm__ volatile("");
    return total;
}

__attribute__((target("sse4.2"))) static void check_sums(void) {
    unsigned by_bytes = __builtin_ia32_crc32qi(__builtin_ia32_crc32qi(-1, '1'), '2');
    assert(by_bytes == __builtin_ia32_crc32hi(-1, '2' << 8 | '1') && __builtin_ia32_crc32qi(0, 1) == 0xf26b8303);
}

int main(void) {
    assert(depth(3) == depth(0) + 3);
    assert(__builtin_ia32_rdtsc() > 1000 && __builtin_ia32_bsrsi(40) == 5 && __builtin_ia32_bsrdi(1LL << 40) == 40);
    if (__builtin_cpu_supports("sse4.2")) check_sums();
    unsigned a, b, c, d;
    __cpuid(0, a, b, c, d);
    assert(!__builtin_cpu_is("intel") == (b != signature_INTEL_ebx) && !__builtin_cpu_is("amd") == (b != signature_AMD_ebx));
    assert(__builtin_cpu_supports("x86-64") && __builtin_cpu_supports("lm"));
    __cpuid(1, a, b, c, d);
    assert(!__builtin_cpu_supports("movbe") == !(c & bit_MOVBE) && !__builtin_cpu_supports("rdrnd") == !(c & bit_RDRND));
}
