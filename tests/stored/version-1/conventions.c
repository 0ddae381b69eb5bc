/* Definitions and calls in Microsoft's convention. `caller.c` calls them too. */
#include "stored.h"

MS long weigh(int a, double b, long c, float d, int e, double f) { return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f; }

MS struct Triple rotate(struct Triple triple, struct Pair pair) {
    return (struct Triple){triple.b + pair.x, triple.c + pair.y, triple.a};
}

MS double halve(double x) { return x / 2; }

MS void nothing(void) {}

int check_conventions(void) {
    MS long (*volatile indirect)(int, double, long, float, int, double) = weigh;
    struct Triple triple = rotate((struct Triple){1, 2, 3}, (struct Pair){10, 20});
    return indirect(1, 2, 3, 4, 5, 6) == 91 && triple.a == 12 && triple.b == 23 && triple.c == 1
        && supplied(3, 0.5, 7, 9, 11) == 30;
}
