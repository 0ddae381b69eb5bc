// flags: -fopenmp -Wall -Wextra -Werror
#include "check.h"

struct span { int low, high; };

static struct span joined(struct span a, struct span b) {
    return (struct span){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

#pragma omp declare reduction(hull : struct span : omp_out = joined(omp_out, omp_in)) initializer(omp_priv = omp_orig)
#pragma omp declare reduction(+ : struct span : omp_out = (struct span){omp_out.low + omp_in.low, 0})

static void operators(void) {
    int sum = 1, difference = 0, all = 1, any = 0;
    unsigned char and = 0xff, or = 0, xor = 0;
    long double product = 1;
    _Complex double complex = 0;
    float greatest = -1e30f;
    short least = 500;
#pragma omp parallel for num_threads(4) reduction(+ : sum, complex) reduction(- : difference) reduction(* : product) \
    reduction(&& : all) reduction(|| : any) reduction(& : and) reduction(| : or) reduction(^ : xor) \
    reduction(max : greatest) reduction(min : least)
    for (int i = 1; i <= 6; i++) {
        sum += i, difference -= i, product *= i, complex += i * 1.0i;
        all = all && i, any = any || i == 5;
        and &= ~(1 << i), or |= 1 << i, xor ^= i;
        if (-i > greatest) greatest = -i;
        if (i < least) least = i;
    }
    CHECK(sum == 22 && difference == -21 && product == 720 && complex == 21.0i && all == 1 && any == 1);
    CHECK(and == 0x81 && or == 0x7e && xor == 7 && greatest == -1 && least == 1);
}

static void arrays(int *counts, int first, int length) {
    static long table[1 << 22][2];
    int whole[length];
    for (int i = 0; i < length; i++) whole[i] = 1;
#pragma omp parallel for num_threads(3) reduction(+ : counts[first:length], whole) reduction(max : table[70:2][:])
    for (int i = 0; i < 12; i++) {
        counts[first + i % length]++;
        whole[i % length] += 2;
        if (i > table[70 + i % 2][1]) table[70 + i % 2][1] = i;
    }
    CHECK(counts[1] == 0 && counts[2] == 4 && counts[4] == 4 && counts[5] == 0 && whole[2] == 9);
    CHECK(table[70][1] == 10 && table[71][1] == 11 && table[70][0] == 0);
}

static void declared(void) {
    struct span span = {3, 4}, totals[2] = {{1, 0}, {2, 0}};
    // The reduction still means the function.
    int joined = 10;
#pragma omp parallel for num_threads(3) reduction(hull : span) reduction(+ : totals)
    for (int i = 0; i < joined; i++) {
        span.low = i < span.low ? i : span.low;
        span.high = i > span.high ? i : span.high;
        totals[i % 2].low += i;
    }
    CHECK(span.low == 0 && span.high == 9 && totals[0].low == 21 && totals[1].low == 27);
}

int main(void) {
    operators();
    arrays((int[6]){0}, 2, 3);
    declared();
}
