// A variable-length array is freed by any way out of its scope, also when a label and a cleanup precede it.
#include <stdlib.h>

static volatile int length = 250000;
static int cleanups;

static void count(int *unused) { cleanups++; }

static __attribute__((noinline)) void touch(volatile char *byte) { *byte = 1; }

// The arrays of all trips would not fit on the stack together.
static void jump_back(void) {
    int trips = 0;
again:;
    int guard __attribute__((cleanup(count))) = 0;
    char array[length];
    touch(array);
    if (++trips < 1000) goto again;
}

static void jump_into_block(void) {
    for (int trip = 0; trip < 1000; trip++) {
        if (length) goto inside;
        {
            abort();
        inside:;
            int guard __attribute__((cleanup(count))) = 0;
            char array[length];
            touch(array);
        }
    }
}

int main(void) {
    jump_back();
    jump_into_block();
    return cleanups != 2000;
}
