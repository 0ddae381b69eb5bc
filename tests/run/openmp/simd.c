// flags: -fopenmp
// What `simd` still has to keep: dependences within an iteration, forward ones, and those beyond `safelen`.
#include "check.h"

enum { COUNT = 200 };

__attribute__((noipa)) static void within_iteration(int *stored, const int *loaded, int *results) {
#pragma omp simd
    for (int i = 0; i < COUNT; i++) {
        stored[i] = i * 3;
        results[i] = loaded[i] + 1;
    }
}

__attribute__((noipa)) static void shifted(int *to, const int *from, int count) {
#pragma omp simd safelen(2)
    for (int i = 0; i < count; i++) to[i] = from[i] + 1;
}

__attribute__((noipa)) static void in_order(int *to, const int *from, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
#pragma omp ordered simd
        to[i] = from[i] + 1;
    }
}

// The promise is about the inner loop alone.
__attribute__((noipa)) static void rows(int *to, const int *from, int count) {
    for (int row = 0; row < count; row++) {
#pragma omp simd
        for (int i = 0; i < 2; i++) to[2 * row + i] = from[2 * row + i] + 1;
    }
}

int main(void) {
    static int numbers[COUNT + 2], results[COUNT];
    within_iteration(numbers, numbers, results);
    for (int i = 0; i < COUNT; i++) CHECK(results[i] == i * 3 + 1);
    within_iteration(numbers + 1, numbers, results);
    for (int i = 1; i < COUNT; i++) CHECK(results[i] == i * 3 - 2);

    numbers[0] = numbers[1] = 0;
    shifted(numbers + 2, numbers, COUNT);
    for (int i = 0; i < COUNT; i++) CHECK(numbers[i] == i / 2);
    in_order(numbers + 1, numbers, COUNT);
    for (int i = 0; i < COUNT; i++) CHECK(numbers[i] == i);
    numbers[1] = 0;
    rows(numbers + 2, numbers, COUNT / 2);
    for (int i = 0; i < COUNT; i++) CHECK(numbers[i] == i / 2);

    int chosen = 0;
#pragma omp parallel masked num_threads(4) filter(omp_get_thread_num() & ~1) reduction(+ : chosen)
    chosen++;
    CHECK(chosen == 2);
}
