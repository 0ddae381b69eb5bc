// An assertion that is off by one does not bring the value that it lets through.
// flags: -Wall
// warnings
#include <assert.h>
#include <stdlib.h>

int table[4];

int asserted(unsigned i) {
    assert(i <= 4);
    return table[i];
}

int tested(unsigned i) {
    if (i > 4) exit(1);
    return table[i]; // warn: array-bounds
}
