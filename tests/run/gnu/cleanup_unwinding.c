// Cleanups run, innermost first and once each, when a thread's exit unwinds through their scopes.
// flags: -fexceptions -pthread
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

static char trail[64];
static int countdown;
static jmp_buf back;

static void note(char *letter) { strncat(trail, letter, 1); }
#define NOTED __attribute__((cleanup(note))) char

static void step(void) {
    if (countdown-- == 0) pthread_exit(0);
}

static void note_then_step(char *letter) {
    note(letter);
    step();
}

static inline __attribute__((always_inline)) void inner(void) {
    NOTED i = 'i';
    step();
}

static void *scopes(void *length) {
    step();
    NOTED a = 'a';
    {
        char text[(long)length];
        NOTED b = text[0] = 'b';
        step();
        b = 'B';
        inner();
    }
    step();
    __attribute__((cleanup(note_then_step))) char c = 'c';
    return 0;
}

static void *jumps(void *unused) {
    NOTED a = 'a';
    if (!setjmp(back)) {
        NOTED skipped = 's';
        longjmp(back, 1);
    }
    for (char round = '0'; round < '2'; round++) {
        NOTED r = round;
        step();
    }
    return unused;
}

static int leaves(void *(*body)(void *), int steps, const char *expected) {
    pthread_t thread;
    trail[0] = 0;
    countdown = steps;
    return !pthread_create(&thread, 0, body, (void *)100) && !pthread_join(thread, 0) && !strcmp(trail, expected);
}

int main(void) {
    const char *expected[] = {"", "ba", "iBa", "iBa", "iBca", "iBca"};
    for (int steps = 0; steps < 6; steps++)
        if (!leaves(scopes, steps, expected[steps])) return 1 + steps;
    return !(leaves(jumps, 0, "0a") && leaves(jumps, 1, "01a"));
}
