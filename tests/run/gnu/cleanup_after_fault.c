// `-fnon-call-exceptions` implies `-fexceptions`, and unwinding from a fault runs the cleanups in force there.
// flags: -fnon-call-exceptions -pthread
#include <pthread.h>
#include <signal.h>

static int trail;

static void note(int *digit) { trail = trail * 10 + *digit; }
static void leave(int signal) { pthread_exit(0); }

// Once `note` is inlined, this function makes no call.
static void *work(void *nowhere) {
    __attribute__((cleanup(note))) int outer = 3;
    {
        __attribute__((cleanup(note))) int ended = 1;
    }
    __attribute__((cleanup(note))) int inner = 9;
    inner = 2;
    inner = *(int *)nowhere;
    return 0;
}

int main(void) {
    pthread_t thread;
    signal(SIGSEGV, leave);
    return pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0) || trail != 123;
}
