// Like statements on neighbouring elements become vector instructions, where that is sound and pays.
// run
// flags: -lm -fno-predictive-commoning -fno-tree-loop-vectorize
#include <fenv.h>
#include <float.h>

#define APART __attribute__((noipa))

// asm-count(add_rows): addps >= 1
// asm-count(add_rows): addss <= 0
APART void add_rows(float *restrict to, const float *a, const float *b) {
    to[0] = a[0] + b[0];
    to[1] = b[1] + a[1];
    to[3] = a[3] + b[3];
    to[2] = b[2] + a[2];
}

// A store may change what the next statement reads.
// asm-count(add_overlapping): addps <= 0
APART void add_overlapping(float *to, const float *a, const float *b) {
    for (int i = 0; i < 4; i++) to[i] = a[i] + b[i];
}

// asm-count(add_and_subtract): addps >= 1
// asm-count(add_and_subtract): subps <= 0
APART void add_and_subtract(float *restrict to, const float *a, const float *b) {
    to[0] = a[0] - b[1];
    to[1] = a[1] + b[0];
    to[2] = a[2] - b[3];
    to[3] = a[3] + b[2];
}

// Neither row pays for the products alone.
// asm-count(butterfly): mulpd >= 1
// asm-count(butterfly): mulsd <= 0
APART void butterfly(double *restrict low, double *restrict high, const double *by) {
    double a = high[0] * by[0], b = high[1] * by[1];
    high[0] = low[0] - a;
    high[1] = low[1] - b;
    low[0] += a;
    low[1] += b;
}

// asm-count(sum_pairs): addpd >= 1
APART double sum_pairs(const double *a, const double *b, int count) {
    double even = 0, odd = 0;
    for (int i = 0; i < count; i++) {
        even += a[2 * i] * b[2 * i];
        odd += a[2 * i + 1] * b[2 * i + 1];
    }
    return even / odd;
}

// A wide load of the state would wait for the narrow store of the iteration before.
// asm-count(stalled): mulpd <= 0
APART void stalled(double *restrict to, double *state, const double *by, int count) {
    for (int i = 0; i < count; i++) {
        to[2 * i] = state[i] * by[2 * i] + 1;
        to[2 * i + 1] = state[i + 1] * by[2 * i + 1] + 1;
        state[i + 2] = by[2 * i] / 2;
    }
}

int main(void) {
    float a[5] = {1, 2, 3, 4, 5}, b[4] = {10, 20, 30, 40}, to[4];
    add_rows(to, a, b);
    if (to[0] != 11 || to[1] != 22 || to[2] != 33 || to[3] != 44) return 1;
    add_overlapping(a + 1, a, b);
    if (a[4] != 101) return 2;

    // The sum of the first pair and the difference of the second would overflow.
    float large[4] = {FLT_MAX, FLT_MAX, 1, 2}, others[4] = {-FLT_MAX, FLT_MAX, 3, 4};
    feclearexcept(FE_ALL_EXCEPT);
    add_and_subtract(to, large, others);
    if (fetestexcept(FE_ALL_EXCEPT) || to[0] != 0 || to[1] != 0 || to[2] != -3 || to[3] != 5) return 3;

    double low[2] = {1, 2}, high[2] = {3, 4}, by[4] = {5, 6, 7, 8};
    butterfly(low, high, by);
    if (low[0] != 16 || low[1] != 26 || high[0] != -14 || high[1] != -22) return 4;
    if (sum_pairs(by, by, 2) != 74.0 / 100) return 5;

    double state[4] = {1, 2}, results[4];
    stalled(results, state, by, 2);
    return results[3] != 21;
}
