// A register variable that is never given a value reads as its register.
#include <assert.h>
#include <stdlib.h>

__attribute__((noipa)) static int follows_the_stack(int size) {
    register char *sp __asm__("rsp");
    char *before = sp;
    char *volatile room = __builtin_alloca(size);
    return sp <= room && before - sp >= size;
}

__attribute__((noipa)) static int sees_the_frame(void) {
    register void *fp __asm__("rbp");
    void *copy;
    __asm__("movq %1, %0" : "=r"(copy) : "r"(fp));
    return fp == __builtin_frame_address(0) && copy == fp;
}

__attribute__((noipa)) static int sees_a_write(void) {
    register int seen __asm__("r15");
    __asm__ volatile("movl $42, %%r15d" : : : "r15");
    return seen;
}

__attribute__((noipa)) static long keeps_its_value(long x) {
    register long kept __asm__("rax") = x;
    return kept + 1;
}

int main(void) { assert(follows_the_stack(400) && sees_the_frame() && sees_a_write() == 42 && keeps_its_value(1) == 2); }
