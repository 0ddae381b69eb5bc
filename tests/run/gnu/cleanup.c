#include <assert.h>

static int trace;
static void note(int *digit) { trace = trace * 10 + *digit; *digit = 0; }
static int traced(int expected) { int same = trace == expected; trace = 0; return same; }
#define NOTED __attribute__((cleanup(note))) int

static int leave(int way) {
    NOTED outer = 1;
    for (int round = 0; round < 2; round++) {
        NOTED a = 2;
        if (way == 0) continue;
        char between[way];
        NOTED b = 3;
        if (way == 1) break;
        if (way == 2) goto out;
        return b;
    }
out:
    return outer;
}

int main(void) {
    assert(leave(0) == 1 && traced(221));
    assert(leave(1) == 1 && traced(321));
    assert(leave(2) == 1 && traced(321));
    assert(leave(3) == 3 && traced(321));
    int value = ({ NOTED inner = 4; inner + 1; });
    assert(value == 5 && traced(4));
}
