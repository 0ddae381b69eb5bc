#include <stdlib.h>

struct record { int before[4]; int middle[3]; int after[4]; int last[1]; };
struct { int front[4]; int table[5]; int back[4]; } padded;
int grid[4][3];
volatile int one = 1;
volatile long sink;

// The array's length must not bound the loop.
static int sum_too_far(void) {
    int sum = 0;
    for (int i = 0; i <= 5; i++)
        sum += padded.table[i]; // report: index 5 out of bounds for type 'int [5]'
    return sum;
}

static void varying(int length) {
    int rows[2][length];
    rows[0][length - 1] = 0;
    rows[0][length] = 1; // report: index 3 out of bounds for type 'int [*]'
}

int main(void) {
    sink = sum_too_far();
    sink = padded.table[-one]; // report: index -1 out of bounds
    padded.table[5] = 0; // report: index 5 out of bounds
    padded.table[6u * one]++; // report: index 6 out of bounds
    sink = grid[one][3 * one]; // report: index 3 out of bounds for type 'int [3]'
    sink = (long)&padded.table[5 * one];
    sink = (long)&padded.table[6 * one]; // report: index 6 out of bounds
    padded.table[7 * one]; // report: index 7 out of bounds
    varying(3 * one);

    struct record *record = calloc(1, one * sizeof *record + 40);
    sink = record->middle[3 * one]; // report: index 3 out of bounds for type 'int [3]'
    sink = record->last[5 * one];
    sink = *(record->middle + 3 * one);
    sink = sizeof padded.table[9] + __builtin_constant_p(padded.table[9 * one]);
    free(record);
}
