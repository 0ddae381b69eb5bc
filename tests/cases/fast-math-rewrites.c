// flags: -ffast-math
// run
// asm-count(third): div <= 0
// asm-count(nothing): (add|sub|mul)sd <= 0
// asm-count(gathered): (add|sub|mul)sd <= 2
// asm-count(clamped): (min|max)sd >= 2
// asm-count(powers): call <= 0
// asm-count(strict): div >= 1
// asm-count(strict): addsd >= 1
#include <complex.h>
#include <math.h>

void dead_nan(void), dead_infinite(void), live_spelled_out(void);

double third(double x) { return x / 3; }
double nothing(double x, double y) { return x + 0.0 + y * 0.0 + (y - y); }
double gathered(double x) { return (x * 3 * 5 + 1) - 7 + 2; }
double clamped(double x, double low, double high) { return __builtin_fmin(x >= low ? x : low, high); }
__attribute__((optimize("O2"))) double powers(double x) { return __builtin_pow(x, 5) + __builtin_pow(x, -1.5); }
__attribute__((optimize("no-fast-math"))) double strict(double x) { return x / 3 + 0.0; }
double complex quotient(double complex x, double complex y) { return x / y; }

void classify(double x) {
    if (isnan(x) || x != x) dead_nan();
    if (isinf(x) || !isfinite(x)) dead_infinite();
    if (x == INFINITY) live_spelled_out();
}

static volatile double four = 4;
static int differs(double x, double y) { return fabs(x - y) > 1e-9; }

int main(void) {
    double complex ratio = quotient(four + 2 * I, 1 + I * (four - 3));
    classify(four);
    return differs(third(3 * four), 4) || differs(nothing(four, 9), 4) || differs(gathered(four), 56)
        || differs(clamped(four, 5, 6), 5) || differs(clamped(four, 1, 3), 3) || differs(powers(four), 1024.125)
        || differs(creal(ratio), 3) || differs(cimag(ratio), -1);
}
