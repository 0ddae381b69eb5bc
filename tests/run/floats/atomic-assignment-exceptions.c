// A compound assignment to an atomic float raises the exceptions of the attempt that it stores, and no others.
// flags: -lm -pthread
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>

static _Atomic double shared = 1;
static _Atomic int is_done;

static void *flip(void *unused) {
    while (!is_done) {
        shared = DBL_MAX;
        shared = 1;
    }
    return unused;
}

int main(void) {
    _Atomic float alone = 1;
    feraiseexcept(FE_INVALID);
    alone /= 0.0f;
    if (fetestexcept(FE_ALL_EXCEPT) != (FE_INVALID | FE_DIVBYZERO)) return 1;

    _Atomic int count = 1;
    feclearexcept(FE_ALL_EXCEPT);
    count += 0.5L;
    if (fetestexcept(FE_ALL_EXCEPT) != FE_INEXACT || count != 1) return 2;

    pthread_t thread;
    pthread_create(&thread, 0, flip, 0);
    int mismatches = 0;
    for (int i = 0; i < 100000; i++) {
        double before = shared;
        if (before > 1 && before < DBL_MAX) shared = 1;
        feclearexcept(FE_ALL_EXCEPT);
        double result = shared *= 2;
        mismatches += fetestexcept(FE_OVERFLOW) && !isinf(result);
    }
    is_done = 1;
    pthread_join(thread, 0);
    return mismatches ? 3 : 0;
}
