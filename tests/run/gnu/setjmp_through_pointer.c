// A call through a pointer is taken to return twice, in a unit that takes the address of such a function.
#include <setjmp.h>

#define OPAQUE __attribute__((noipa))

static jmp_buf back;
static int (*volatile save)(struct __jmp_buf_tag *) = _setjmp;
static volatile int rounds = 3;
static int counter;

OPAQUE int next(void) { return ++counter; }

OPAQUE int scribble_and_jump(void) {
    volatile char junk[512];
    for (int i = 0; i < 512; i++) junk[i] = 0x5a;
    if (junk[7]) _longjmp(back, 1);
    return 0;
}

OPAQUE int guarded(void) {
    int kept;
    for (int i = 0; i < rounds; i++) {
        int fresh = next();
        if (counter == 1) {
            kept = fresh;
            if (save(back)) return kept;
        }
    }
    return scribble_and_jump();
}

int main(void) { return guarded() != 1; }
