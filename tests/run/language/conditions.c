#include <assert.h>

/* Never defined: a call that is left in dead code fails to link. */
void absent(void);

static int trace;
static int step(int digit, int result) { return trace = trace * 10 + digit, result; }
static int traced(int expected) { int same = trace == expected; trace = 0; return same; }

int main(int argc, char **argv) {
    assert((step(1, 1) && step(2, 0) || step(3, 7)) == 1 && traced(123));
    assert((step(1, 0) && step(2, 1) || !step(3, 7)) == 0 && traced(13));
    if (step(1, 0) ? step(2, 1) : (step(3, 0), step(4, 0))) assert(0);
    assert(traced(134));
    step(1, 1) || step(2, 1);
    step(3, 1) ? (void)step(4, 0) : (void)step(5, 0);
    assert(traced(134));
    assert((step(1, 0) ? 1 : step(2, 0) ? 2 : step(3, 1) ? 3 : 4) == 3 && traced(123));

    volatile double nan = __builtin_nan(""), minus_zero = -0.0, half = 0.5;
    assert(nan && !minus_zero && !(nan < 1) && !(nan >= 1) && nan != nan && (_Bool)half && !(int)half);
    volatile long high = 1L << 32;
    assert(high && !(int)high && (_Bool)high);

    if (0) absent();
    if (argc && 0) absent();
    while (0) absent();
    sizeof(int) == 4 ? (void)0 : absent();
    switch (2) { case 1: absent(); case 2: break; default: absent(); }
    return 0;
    absent();
}
