// A run of members may be indexed from the address of one of them, as GCC and Clang allow.
#include <assert.h>

#define OPAQUE __attribute__((noipa))
struct point { float x, y, z; };
struct shape { int kind; struct point corners[2]; };

OPAQUE static float by_variable(struct point *a, struct point *b, int axis) {
    a->y = 1;
    (&b->x)[axis] = 2;
    return a->y;
}

OPAQUE static float by_constant(struct point *a, struct point *b) {
    a->y = 1;
    *(&b->z - 1) = 2;
    return a->y;
}

OPAQUE static float in_element(struct shape *shape, int corner, int axis) {
    shape->corners[corner].z = 1;
    float seen = (&shape->corners[1].x)[axis];
    shape->corners[corner].z = 3;
    return seen;
}

struct split { int head[1], tail[3]; };
OPAQUE static int from_element(struct split *split, int index) {
    split->tail[0] = 1;
    (&split->head[0])[index] = 2;
    return split->tail[0];
}

OPAQUE static int by_sum(struct split *split, int index) {
    split->tail[0] = 1;
    *(split->head + index) = 2;
    return split->tail[0];
}

OPAQUE static int by_two_steps(struct split *split, int index) {
    split->tail[1] = 1;
    (index + split->head)[1] = 2;
    return split->tail[1];
}

int main(void) {
    assert(by_sum(&(struct split){0}, 1) == 2);
    assert(by_two_steps(&(struct split){0}, 1) == 2);
    assert(from_element(&(struct split){0}, 1) == 2);
    struct point point;
    struct shape shape = {0};
    assert(by_variable(&point, &point, 1) == 2);
    assert(by_constant(&point, &point) == 2);
    assert(in_element(&shape, 1, 2) == 1);
}
