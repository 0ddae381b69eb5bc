// Unrolled loops run the same iterations, whatever is left over.
// flags: -funroll-loops
#include <stdlib.h>

__attribute__((noipa)) static unsigned product(const unsigned *a, int n) {
    unsigned result = 1;
    for (int i = 0; i < n; i++) result *= a[i];
    return result;
}

__attribute__((noipa)) static int find(const unsigned *a, int n, unsigned wanted) {
    int i = 0;
#pragma GCC unroll 3
    for (; i < n; i++)
        if (a[i] == wanted) break;
    return i;
}

__attribute__((noipa)) static int length(const unsigned *a) {
    int n = 0;
#pragma GCC unroll 4
    while (*a++) n++;
    return n;
}

__attribute__((noipa)) static unsigned digits(unsigned x) {
    int i = 0;
#pragma GCC unroll 40
    do x = x * 10 + i;
    while (++i < 20);
    return x;
}

int main(void) {
    unsigned a[16] = {0}, expected = 1;
    for (int n = 0; n < 15; n++) {
        if (product(a, n) != expected || length(a) != n) abort();
        for (int i = 0; i <= n; i++)
            if (find(a, n, 2 * i + 3) != i) abort();
        a[n] = 2 * n + 3;
        expected *= a[n];
    }

    volatile unsigned x = 7;
    for (volatile int i = 0; i < 20; i++) x = x * 10 + i;
    if (digits(7) != x) abort();
}
