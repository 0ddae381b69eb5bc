#include <assert.h>
#include <stdint.h>

static long corner(int rows, int columns, long grid[rows][columns]) {
    columns = 0;
    long (*last)[sizeof grid[0] / sizeof(long)] = grid + rows - 1;
    return (*last)[last - grid];
}

int main(int argc, char **argv) {
    int n = argc + 2;
    long grid[n][n + 1];
    n = 100;
    assert(sizeof grid == 96 && sizeof grid[0] == 32);
    grid[2][2] = 42;
    assert(corner(3, 4, grid) == 42);

    /* Each way out of the scope must give the space back, or the stack overflows. */
    for (int round = 0; round < 3000; round++) {
    again:;
        volatile char buffer[n * 1000];
        buffer[0] = 1;
        if (round % 3 == 0) continue;
        if (round % 3 == 1) { round++; goto again; }
    }

    /* What `alloca` gives outlives the arrays of its scope. */
    char *kept[2];
    for (int round = 0; round < 2; round++) {
        volatile char buffer[n];
        buffer[0] = 9;
        *(kept[round] = __builtin_alloca(n)) = round;
    }
    assert(*kept[0] == 0 && *kept[1] == 1);

    _Alignas(128) char aligned[n];
    assert((uintptr_t)aligned % 128 == 0);
}
