// An ordering need not run for its exception if an earlier one has met the same NaN.
#include <fenv.h>
void dead_shifted(void), dead_magnitude(void), dead_clamped(void), live_call(void);
void live_after_quiet(void), live_other_value(void), live_new_nan(void), live_cleared(void), live_declared(void);

void shifted(float x) {
    if (x > 3) return;
    live_call();
    if (x + 1.0 > 4.0) dead_shifted();
}

void magnitude(double x) {
    if (__builtin_fabs(x) > 1) return;
    if (x < -1) dead_magnitude();
}

void clamped(double x) {
    if (x > 1) x = 1;
    if (x < 0) x = 0;
    if (x > 1) dead_clamped();
}

void after_quiet(double x) {
    if (__builtin_isgreater(x, 3)) return;
    if (x > 4) live_after_quiet();
}

void other_value(double x, double y) {
    if (x > 3 || __builtin_isgreater(y, 3)) return;
    if (x + y > 7) live_other_value();
}

void new_nan(double x) {
    if (x > 3) return;
    if (x * 0 > 1) live_new_nan();
}

void cleared(double x) {
    if (x > 3) return;
    feclearexcept(FE_INVALID);
    if (x > 4) live_cleared();
}

void declared(double x) {
#pragma STDC FENV_ACCESS ON
    if (x > 3) return;
    live_call();
    if (x > 4) live_declared();
}
