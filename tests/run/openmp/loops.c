// flags: -fopenmp
// Under every schedule, each form of loop runs the iterations that it would run alone, once each.
#include "check.h"
#include <limits.h>

static long storage[64];
static volatile int three = 3;

static unsigned long mixed(unsigned long value) { return (value + 1) * (value ^ 0x9e3779b9); }

#define UNDER(directive, type, header) \
    { \
        unsigned long expected = 0, sum = 0; \
        type i; \
        header expected += mixed((unsigned long)i); \
        type after = i; \
        OMP(directive reduction(+ : sum) lastprivate(i)) \
        header sum += mixed((unsigned long)i); \
        CHECK(sum == expected); \
        CHECK(expected == 0 || i == after); \
    }

#define FORM(type, header) \
    UNDER(parallel for num_threads(3), type, header) \
    UNDER(parallel for simd num_threads(4) schedule(static, three), type, header) \
    UNDER(parallel for num_threads(3) schedule(nonmonotonic : dynamic, 2), type, header) \
    UNDER(parallel for num_threads(2) schedule(guided), type, header) \
    UNDER(parallel for num_threads(2) schedule(runtime), type, header) \
    UNDER(parallel master taskloop num_threads(2) grainsize(4), type, header) \
    UNDER(target teams distribute parallel for num_teams(3) dist_schedule(static, 5) num_threads(2), type, header) \
    UNDER(simd safelen(8), type, header)

typedef long *pointer;

static void forms(void) {
    FORM(int, for (i = -7; i < 30; i++))
    FORM(int, for (i = 5; 5 > i; i += three))
    FORM(int, for (i = INT_MAX - 9; i >= -INT_MAX / 2; i = i - INT_MAX / 4))
    FORM(signed char, for (i = 100; i > -100; i += -three))
    FORM(unsigned, for (i = UINT_MAX - 4; i != 6; ++i))
    FORM(unsigned long long, for (i = LLONG_MAX - 9ull; i <= LLONG_MAX + 20ull; i = three + i))
    FORM(pointer, for (i = storage + 60; i > storage + 3; i -= three))
}

static void collapsed(int rows) {
    int seen[7][5][4] = {0};
    int i, j, k, position = 10;
#pragma omp parallel for collapse(3) num_threads(3) schedule(static, 7) lastprivate(i, j, k) linear(position : 2)
    for (i = 0; i < rows; i++) {
        for (j = 8; j >= 0; j -= 2)
            for (k = 0; k < 4; k++) {
                seen[i][4 - j / 2][k] += position;
                position += 2;
                if (k == 1) continue;
                CHECK(k != 1);
            }
    }
    CHECK(i == 7 && j == -2 && k == 4 && position == 290);
    for (int n = 0; n < 140; n++) CHECK(seen[n / 20][n / 4 % 5][n % 4] == 10 + 2 * n);
}

static void in_order(void) {
    int next = 0;
#pragma omp parallel for ordered schedule(dynamic) num_threads(3)
    for (int i = 0; i < 40; i++) {
#pragma omp ordered
        CHECK(next++ == i);
    }

    long paths[9][9] = {0};
#pragma omp parallel for ordered(2) schedule(static, 1) num_threads(3)
    for (int i = 0; i < 9; i++)
        for (int j = 8; j >= 0; j--) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j + 1)
            paths[i][j] = i == 0 || j == 8 ? 1 : paths[i - 1][j] + paths[i][j + 1];
#pragma omp ordered depend(source)
        }
    CHECK(paths[8][0] == 12870);
}

int main(void) {
    forms();
    collapsed(7);
    in_order();
}
