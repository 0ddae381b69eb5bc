// A naked function is its assembly and nothing else.
// flags: -Wall -Wno-unused-parameter -Werror -fstack-protector-all -fno-omit-frame-pointer
#include <stdlib.h>

#define NAKED __attribute__((naked))

NAKED static int sum(char a, _Bool b, short c, long d, long e, long f, long g) {
    __asm__("lea (%rdi,%rsi), %eax; add %edx, %eax; add %ecx, %eax; add %r8d, %eax; add %r9d, %eax");
    __asm__("add 8(%rsp), %eax; ret");
}

NAKED static void *return_address(void) { __asm__("mov (%rsp), %rax; ret"); }

static int twice(int x) { return 2 * x; }

NAKED int through(int x) { __asm__("add %0, %%edi; jmp %P1" : : "i"(1), "i"(twice) : "rbx"); }

NAKED __attribute__((noreturn)) static void finish(void) { __asm__("xor %edi, %edi; push %rax; call exit@PLT"); }

int main(void) {
    if (sum(1, 1, 3, 4, 5, 6, 7) != 27 || through(20) != 42) abort();
    char *first = return_address();
    char *second = return_address();
    if (second - first <= 0 || second - first > 64) abort();
    finish();
}
