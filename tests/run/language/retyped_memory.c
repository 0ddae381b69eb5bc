// A write that leaves the bytes as they are may still give them another type.
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((noipa))

OPAQUE static double by_copy(double *real, long *whole, void *bytes) {
    double copy;
    *real = 1;
    *whole = 0x4000000000000000;
    memcpy(&copy, bytes, sizeof copy);
    memcpy(bytes, &copy, sizeof copy);
    return *real;
}

union number { float real; int whole; };

OPAQUE static float by_union(float *real, int *whole, union number *both) {
    *real = 1;
    *whole = 0x40000000;
    both->real = both->real;
    return *real;
}

OPAQUE static void in_place(long *to, void **from, int count) {
    for (int i = 0; i < count; i++) to[i] = (long)from[i];
}

struct old { long header[3]; long items[200]; };
struct new { long header; long entries[200]; };

OPAQUE static void move_down(struct new *to, struct old *from, int count) {
    for (int i = 0; i < count; i++) to->entries[i] = from->items[i];
}

int main(void) {
    void *memory = malloc(sizeof(struct old));
    if (by_copy(memory, memory, memory) != 2 || by_union(memory, memory, memory) != 2) abort();

    for (long i = 0; i < 100; i++) ((void **)memory)[i] = (void *)i;
    in_place(memory, (void **)memory + 1, 99);
    for (int i = 0; i < 99; i++) if (((long *)memory)[i] != i + 1) abort();

    for (int i = 0; i < 200; i++) ((struct old *)memory)->items[i] = i;
    move_down(memory, memory, 200);
    for (int i = 0; i < 200; i++) if (((struct new *)memory)->entries[i] != i) abort();
    free(memory);
}
