// A function marked force_align_arg_pointer works when its caller leaves the stack eight bytes out of line.
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

typedef float quad __attribute__((vector_size(16)));
#define REALIGNED __attribute__((force_align_arg_pointer, noipa))

__attribute__((noipa)) static void check(void *object) {
    _Alignas(16) char own[16];
    char *volatile place = own;
    if ((uintptr_t)place % 16 || (uintptr_t)object % 16) abort();
}

REALIGNED long spills(long n) {
    _Alignas(16) char fixed[32];
    _Alignas(64) char wide[8];
    volatile quad source = {1, 2, 3, 4};
    quad kept = source * source;
    check(fixed);
    check(wide);
    return (kept + source)[3] + n;
}

REALIGNED long grows(long n) {
    char room[n];
    check(room);
    return n;
}

REALIGNED long hands_over(long n) { check(0); return n; }

REALIGNED long counts(long n, ...) {
    va_list list;
    va_start(list, n);
    check(0);
    n += va_arg(list, long);
    va_end(list);
    return n;
}

// Other compilers read a vector from the saved registers with an aligned load.
__attribute__((noipa)) static void check_list(va_list list) { check(list->reg_save_area); }

REALIGNED long saves_aligned(long n, ...) {
    va_list list;
    va_start(list, n);
    check_list(list);
    va_end(list);
    return n;
}

REALIGNED long passes_through_memory(long n) {
    volatile quad source = {1, 2, 3, 4};
    quad sum = source;
    __asm__("addps %1, %0" : "+x"(sum) : "xm"(source * source) : "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
            "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
    return sum[3] + n;
}

long call_askew(void *function, long first, long second);
__asm__(".text\n"
        "call_askew:\n"
        "  mov %rdi, %r11; mov %rsi, %rdi; mov %rdx, %rsi; mov $8, %eax\n"
        "  call *%r11\n"
        "  ret\n");

int main(void) {
    return call_askew(spills, 1, 0) != 21 || call_askew(grows, 5, 0) != 5 || call_askew(hands_over, 6, 0) != 6
        || call_askew(counts, 3, 4) != 7 || call_askew(saves_aligned, 8, 0) != 8
        || call_askew(passes_through_memory, 1, 0) != 21;
}
