// flags: -fopenmp-simd
// The iterations of a simd loop may meet in a private array, and in the order of the text.
#include "check.h"

#define APART __attribute__((noipa)) static
enum { COUNT = 64, SIZE = 80 };

static int ones[SIZE], is_even[SIZE], whole[SIZE];

APART void reduce_array(int count, int shift) {
    OMP(simd reduction(+ : whole))
    for (int i = 0; i < count; i++) {
        whole[i] += ones[i];
        whole[i + shift] += ones[i];
    }
}

APART void reduce_section(int *sums, int count, int shift) {
    OMP(simd reduction(+ : sums[:SIZE]))
    for (int i = 0; i < count; i++) {
        sums[i] += ones[i];
        sums[i + shift] += ones[i];
    }
}

APART int last_of_array(int count, int shift) {
    int marks[SIZE];
    OMP(simd lastprivate(marks))
    for (int i = 0; i < count; i++) {
        marks[i] = 1;
        marks[i + shift] = 2;
    }
    return marks[count - 1];
}

APART void store_in_arms(int *first, int *second, int count) {
    OMP(simd)
    for (int i = 0; i < count; i++) {
        if (is_even[i] == 0)
            first[i] = 1;
        else
            second[i] = 2;
    }
}

APART void store_in_operands(int *first, int *second, int count) {
    OMP(simd)
    for (int i = 0; i < count; i++)
        is_even[i] == 0 ? (first[i] = 1) : (second[i] = 2);
}

static inline void store_either(int choice, int *first, int *second) {
    if (choice == 0)
        *first = 1;
    else
        *second = 2;
}

APART void store_in_callee(int *first, int *second, int count) {
    OMP(simd)
    for (int i = 0; i < count; i++)
        store_either(is_even[i], first + i, second + i);
}

int main(void) {
    for (int i = 0; i < SIZE; i++) {
        ones[i] = 1;
        is_even[i] = i % 2 == 0;
    }

    int section[SIZE] = {0};
    reduce_array(COUNT, 1);
    reduce_section(section, COUNT, 1);
    for (int i = 1; i < COUNT; i++)
        CHECK(whole[i] == 2 && section[i] == 2);
    CHECK(last_of_array(COUNT, 1) == 1);

    int arms[SIZE] = {0}, operands[SIZE] = {0}, callee[SIZE] = {0};
    store_in_arms(arms + 1, arms, COUNT);
    store_in_operands(operands + 1, operands, COUNT);
    store_in_callee(callee + 1, callee, COUNT);
    for (int i = 0; i < COUNT; i += 2)
        CHECK(arms[i] == 2 && operands[i] == 2 && callee[i] == 2);
}
