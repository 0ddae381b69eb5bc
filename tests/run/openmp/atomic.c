// flags: -fopenmp
#include "check.h"

#define FORMS(type) \
    { \
        type x = 0, v; \
        OMP(parallel for num_threads(3)) \
        for (int i = 0; i < 30; i++) { \
            OMP(atomic) x++; \
            OMP(atomic update seq_cst) x = 2 + x; \
            OMP(atomic) x -= 1; \
        } \
        OMP(atomic read acquire) v = x; \
        CHECK(v == 60); \
        OMP(atomic write release) x = 8; \
        OMP(atomic capture) v = x--; \
        CHECK(v == 8 && x == 7); \
        OMP(atomic capture) v = x = 21 / x; \
        CHECK(v == 3 && x == 3); \
        OMP(atomic capture) { v = x; x *= 2.5; } \
        CHECK(v == 3 && x == (type)7.5); \
        OMP(atomic capture) { v = x; x = 1; } \
        CHECK(v == (type)7.5 && x == 1); \
        OMP(atomic capture) { x += 4; v = x; } \
        CHECK(v == 5 && x == 5); \
    }

static int calls;

static int counted(void) {
#pragma omp atomic
    calls += 1;
    return 1;
}

int main(void) {
    FORMS(char) FORMS(unsigned short) FORMS(long) FORMS(__int128) FORMS(float) FORMS(double) FORMS(long double)

    struct { unsigned low : 3, high : 9; } fields[2] = {0};
    int array[40], *pointer = array, cut, guarded = 0;
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 20; i++) {
#pragma omp atomic
        fields[counted()].high += counted();
#pragma omp atomic
        pointer += 2;
#pragma omp critical(counter) hint(omp_sync_hint_contended)
        guarded++;
#pragma omp flush
    }
#pragma omp atomic capture
    cut = fields[1].low += 9;
    CHECK(fields[1].high == 20 && calls == 40 && pointer == array + 40 && cut == 1 && guarded == 20);
}
