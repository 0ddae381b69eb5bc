// Each kind of instruction that can fault unwinds to the cleanups in force, which conclude nothing from it.
// flags: -fnon-call-exceptions -pthread
#include <pthread.h>
#include <signal.h>
#include <string.h>

#define CLEANUP(function) __attribute__((cleanup(function)))

static int trail;
static volatile int zero;
struct Large { long words[8]; };

static void note(int *digit) { trail = trail * 10 + *digit; }
static void note_target(int **pointer) { trail = trail * 10 + (*pointer ? **pointer : 7); }
static void leave(int signal) { pthread_exit(0); }

static void *load(void *nowhere) {
    CLEANUP(note_target) int *pointer = nowhere;
    return (void *)(long)*pointer;
}

static void *store(void *nowhere) {
    CLEANUP(note) int stage = 0;
    int own[3];
    int *targets[] = {own, own + 1, own + 2, nowhere};
    for (; stage < 4; stage++) *targets[stage] = stage;
    return (void *)(long)own[zero];
}

static void *divide(void *unused) {
    CLEANUP(note) int stage = 4;
    stage = 100 / zero;
    return unused;
}

static void *copy(void *nowhere) {
    CLEANUP(note) int stage = 5;
    static struct Large target;
    target = *(struct Large *)nowhere;
    stage = target.words[zero];
    return 0;
}

static void *update(void *nowhere) {
    CLEANUP(note) int stage = 6;
    stage = __atomic_fetch_or((int *)nowhere, 1, __ATOMIC_SEQ_CST);
    return 0;
}

// `strlen` is declared not to throw. The variable is reached through a pointer that the handler needs.
static void *library(void *nowhere) {
    CLEANUP(note) _Alignas(64) int stage = 8;
    stage = strlen(nowhere);
    return 0;
}

static void *extended(void *nowhere) {
    CLEANUP(note) int stage = 9;
    long double sum = zero;
    stage = sum * sum + *(long double *)nowhere;
    return 0;
}

int main(void) {
    void *(*bodies[])(void *) = {load, store, divide, copy, update, library, extended};
    signal(SIGSEGV, leave);
    signal(SIGFPE, leave);
    for (int index = 0; index < 7; index++) {
        pthread_t thread;
        if (pthread_create(&thread, 0, bodies[index], 0) || pthread_join(thread, 0)) return 1;
    }
    return trail != 7345689;
}
