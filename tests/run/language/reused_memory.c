// Allocated memory takes the type of each store, so no access may move down past a store of another type.
#include <stdlib.h>

__attribute__((noipa)) long read_then_reuse(long *old, double *new, int wanted) {
    long value = *old;
    *new = 1.0;
    if (__builtin_expect(wanted, 0)) return value * 3 + rand() * 0;
    return 0;
}

__attribute__((noipa)) void reuse_and_restore(long *old, double *new) {
    *old = 5;
    *new = 1.0;
    *old = 5;
}

__attribute__((noipa)) void reuse_in_turn(long *old, double *new, int count) {
    for (int i = 0; i < count; i++) {
        *old = i;
        new[i & 1] = 1.0;
    }
}

int main(void) {
    void *memory = malloc(16);
    *(long *)memory = 7;
    if (read_then_reuse(memory, memory, 1) != 21) return 1;
    reuse_and_restore(memory, memory);
    if (*(long *)memory != 5) return 2;
    reuse_in_turn(memory, memory, 3);
    return *(double *)memory != 1.0 ? 3 : 0;
}
