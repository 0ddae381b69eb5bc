// Pointers that compare equal need not lead to the same object, or make the same promises.
#include <stdlib.h>
#define OPAQUE __attribute__((noipa))

OPAQUE static void touch(void *pointer) { (void)pointer; }
OPAQUE static short *hide(short *pointer) { return pointer; }

OPAQUE static int end_meets_neighbour(void) {
    short a[8], b[8];
    short *end_a = hide(a + 8), *end_b = hide(b + 8);
    int stale = 0;
    a[7] = b[7] = 2;
    touch(0);
    if (end_a == b) { a[7] = 1; end_a[-1] = 2; } else touch(0);
    if (a[7] == 1) { touch(a); stale = 1; }
    touch(0);
    if (end_b == a) { b[7] = 1; end_b[-1] = 2; } else touch(0);
    if (b[7] == 1) { touch(b); stale = 1; }
    return stale;
}

long table[4];

OPAQUE static long restricted(long *restrict p, int i) {
    if (p != table) return 2;
    p[1] = 1;
    p[i] = 2;
    return p[1];
}

OPAQUE static long copy_of_restricted(long *restrict p, long *other, int i) {
    long *q = other;
    if (i) { touch(0); q = p; }
    if (q != table) return 2;
    q[1] = 1;
    p[i] = 2;
    return q[1];
}

OPAQUE __attribute__((malloc)) static long *from_pool(void) { return table; }

OPAQUE static long pooled(int i) {
    long *p = from_pool();
    if (p != table) return 2;
    p[1] = 1;
    p[i] = 2;
    return p[1];
}

int main(void) {
    if (end_meets_neighbour()) abort();
    if (restricted(table, 1) != 2 || copy_of_restricted(table, 0, 1) != 2 || pooled(1) != 2) abort();
}
