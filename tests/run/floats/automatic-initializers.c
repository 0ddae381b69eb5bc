// The initializer of an automatic array is evaluated at run time, however many constants it has.
// flags: -frounding-math -lm
#include <assert.h>
#include <fenv.h>

volatile int first;

__attribute__((noipa)) static double third(void) {
    double table[] = {1.0 / 3, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return table[first];
}

__attribute__((noipa)) static double pole(void) {
    double table[] = {1.0 / 0.0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return table[first];
}

int main(void) {
    fesetround(FE_UPWARD);
    assert(third() == 0x1.5555555555556p-2);
    assert(!fetestexcept(FE_DIVBYZERO) && pole() > 1 && fetestexcept(FE_DIVBYZERO));
}
