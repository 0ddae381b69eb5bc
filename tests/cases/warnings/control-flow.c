// Recursions and loops that cannot end well, and variables that a longjmp loses.
// flags: -Wall -Wextra
// warnings
#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>

void work(int);
jmp_buf escape, *handler;

int endless(int n) { assert(n); return endless(n - 1) + 1; } // warn: infinite-recursion
void both_ways(int n) { if (n) both_ways(1); else both_ways(2); } // warn: infinite-recursion
void overflows(void) {
    for (int i = 0; i < 10; i++) work(i * 1000000000); // warn: aggressive-loop-optimizations
}
int loses(void) {
    int step = 0; // warn: clobbered
    if (setjmp(escape)) return step;
    step = 1;
    work(0);
    return 0;
}

int ends(int n) { return n ? ends(n - 1) + 1 : 0; }
void exits(int n) { if (!n) exit(0); exits(n - 1); }
void fits(void) { for (int i = 0; i < 3; i++) work(i * 1000000000); }
int keeps(void) {
    volatile int step = 0;
    if (setjmp(escape)) return step;
    step = 1;
    work(0);
    return 0;
}
void changes_between_attempts(int n) {
    for (int i = 0; i < n; i++)
        if (!setjmp(escape)) work(i);
}
int changes_after_the_attempt(int step) {
    jmp_buf own, *outer = handler;
    if (setjmp(own)) return step;
    handler = &own;
    work(0);
    handler = outer;
    step++;
    work(step);
    return 0;
}
