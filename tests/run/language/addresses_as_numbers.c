// A pointer that is made from a number reaches any object whose address has been seen as that number.
#include <stdint.h>
#define OPAQUE __attribute__((noipa))

// Which of the arrays comes first is not known.
#define THROUGH_NEIGHBOUR(name, known, other, test) \
    OPAQUE static int name(int distance) { \
        char first[16] = {0}, second[16] = {0}; \
        uintptr_t end = (uintptr_t)(known + distance), start = (uintptr_t)other; \
        if (test) return 1; \
        *(char *)end = 1; \
        return other[0]; \
    }
THROUGH_NEIGHBOUR(upward, first, second, end != start)
THROUGH_NEIGHBOUR(upward_swapped, first, second, start != end)
THROUGH_NEIGHBOUR(downward, second, first, end != start)
THROUGH_NEIGHBOUR(downward_swapped, second, first, start != end)

OPAQUE static int by_distance(void) {
    int one = 1, other = 2;
    *(int *)((uintptr_t)&one + ((uintptr_t)&other - (uintptr_t)&one)) = 5;
    return other;
}

int main(void) {
    return !upward(16) || !upward_swapped(16) || !downward(16) || !downward_swapped(16) || by_distance() != 5;
}
