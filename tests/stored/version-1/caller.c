/* Never stored: it is compiled afresh, and linked with the stored units. */
#include "stored.h"
#include <assert.h>

MS long supplied(int a, double b, long c, long d, long e) { return a * b * 2 + c + d + e; }

int main(void) {
    assert(check_lanes());
    assert(check_conventions());
    assert(check_features());
    assert(check_intrinsics());
    assert(check_cleanups());

    nothing();
    assert(weigh(6, 5, 4, 3, 2, 1) == 56);
    assert(halve(9) == 4.5);
    assert(rotate((struct Triple){4, 5, 6}, (struct Pair){1, 2}).b == 8);
}
