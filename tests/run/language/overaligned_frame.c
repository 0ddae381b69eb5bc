// flags: -fstack-protector-strong -fstack-clash-protection
// Locals and stack arguments that are more aligned than the stack, with each thing that shapes a frame.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

struct line { _Alignas(64) long words[8]; };
struct page { _Alignas(256) long words[32]; };

APART static void expect_aligned(const void *address, uintptr_t align) {
    if ((uintptr_t)address % align != 0) abort();
}

APART static long with_stack_parameters(long a, long b, long c, long d, long e, long f, long g, long h) {
    _Alignas(32) char small[5];
    _Alignas(64) long large[9] = {g};
    if (a == 0) return h;
    expect_aligned(small, 32);
    expect_aligned(large, 64);
    return a + b + c + d + e + f + large[0] + h;
}

APART static long takes_line(int first, struct line line) {
    expect_aligned(&line, 64);
    return first + line.words[7];
}

APART static long takes_page(struct page page) {
    expect_aligned(&page, 256);
    return page.words[31];
}

APART static long passes_line(long last) {
    struct line line = {{[7] = last}};
    return takes_line(1, line) + takes_line(2, line);
}

APART static long passes_both(long last) {
    struct line line = {{[7] = last}};
    struct page page = {{[31] = last}};
    return takes_line(1, line) + takes_page(page) + line.words[7];
}

APART static long with_variable_array(int count) {
    _Alignas(64) long fixed[2] = {count, 5};
    char variable[count];
    memset(variable, 1, count);
    expect_aligned(fixed, 64);
    expect_aligned(variable, 1);
    return fixed[0] + fixed[1] + variable[count - 1];
}

APART static long with_many_pages(int index) {
    _Alignas(64) char bytes[20000];
    expect_aligned(bytes, 64);
    memset(bytes, 3, sizeof bytes);
    return bytes[index];
}

APART static long variadic(int count, ...) {
    _Alignas(32) long sum = 0;
    va_list rest;
    expect_aligned(&sum, 32);
    va_start(rest, count);
    while (count--) sum += va_arg(rest, long);
    va_end(rest);
    return sum;
}

static jmp_buf again;
APART static void jump_back(void) { longjmp(again, 1); }

APART static long across_jump(void) {
    _Alignas(64) volatile long kept = 7;
    if (!setjmp(again)) {
        kept++;
        jump_back();
    }
    expect_aligned((void *)&kept, 64);
    return kept;
}

APART static void check_all(void) {
    if (with_stack_parameters(0, 2, 3, 4, 5, 6, 7, 8) != 8) abort();
    if (with_stack_parameters(1, 2, 3, 4, 5, 6, 7, 8) != 36) abort();
    if (passes_line(10) != 23 || passes_both(10) != 31) abort();
    if (with_variable_array(21) != 27 || with_many_pages(19999) != 3) abort();
    if (variadic(8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L) != 36 || across_jump() != 8) abort();
}

int main(void) {
    for (int shift = 16; shift <= 64; shift += 16) {
        char padding[shift];
        expect_aligned(padding, 1);
        check_all();
    }
}
