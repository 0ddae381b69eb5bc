/* Compiled with -fexceptions: a cleanup that runs as its thread unwinds. */
#include "stored.h"
#include <pthread.h>

static int released;

static void release(int *amount) { released += *amount; }

static void *work(void *result) {
    int amount __attribute__((cleanup(release))) = 5;
    pthread_exit(result);
}

int check_cleanups(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    return released == 5;
}
