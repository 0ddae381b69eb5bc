// Quiet comparisons and guarded divisions raise nothing; `<` on a NaN does.
// flags: -lm
#include <fenv.h>
#include <math.h>

#define APART __attribute__((noipa))

APART double quiet_least(double a, double b) { return isless(a, b) ? a : b; }
APART float quiet_most(float a, float b) { return isgreater(a, b) ? a : b; }
APART double quiet_choice(double a, double b) { return islessequal(a, b) ? 1.5 : 0; }
APART double least(double a, double b) { return a < b ? a : b; }
APART int is_small(float a) { return a < 1.0; }

APART void scale(double *values, int count, double by) {
    for (int i = 0; i < count; i++)
        if (values[i] > 0) values[i] *= 1 / by + __builtin_sqrt(by - 1);
}

static int raised(void) {
    int flags = fetestexcept(FE_INVALID | FE_DIVBYZERO);
    feclearexcept(FE_ALL_EXCEPT);
    return flags;
}

int main(void) {
    double values[3] = {0};
    if (quiet_least(NAN, 1) != 1 || quiet_most(NAN, 2) != 2 || quiet_choice(NAN, 1) != 0 || raised()) return 1;
    if (least(NAN, 1) != 1 || raised() != FE_INVALID) return 2;
    if (is_small(NAN) || raised() != FE_INVALID) return 3;
    scale(values, 3, 0);
    return raised();
}
