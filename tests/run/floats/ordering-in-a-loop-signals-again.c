// flags: -lm
// An ordering of the same NaN raises the invalid exception in each iteration of a loop that clears the flag.
#include <fenv.h>
#include <stdlib.h>

static int taken, not_taken;
__attribute__((noipa)) static void take(void) { taken++; }
__attribute__((noipa)) static void pass_over(void) { not_taken++; }

__attribute__((noipa)) static int count_exceptions(double x, double y, int count) {
    int raised = 0;
    for (int i = 0; i < count; i++) {
        feclearexcept(FE_ALL_EXCEPT);
        if (x < y) take();
        else pass_over();
        raised += fetestexcept(FE_INVALID) != 0;
    }
    return raised;
}

int main(void) {
    if (count_exceptions(__builtin_nan(""), 1, 4) != 4) abort();
    if (count_exceptions(0, 1, 4) != 0) abort();
    return taken != 4 || not_taken != 4;
}
