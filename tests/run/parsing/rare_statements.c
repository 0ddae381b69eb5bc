// Forms that GCC takes and few programs use.
#include <assert.h>
#include <stddef.h>

struct grid { char tag; struct { short x; struct { long y, z; } inner[1]; } cells[4]; };

int main(void) {
    int sum = ({ 3;;; }) + ({ int t = 2; t + 1; ; });
    for (_Static_assert(offsetof(struct grid, cells->inner->z) == 24, ""); sum < 8;) sum++;
    assert(sum == 8);
    assert(_Generic(sum ? &sum : (void *)(char *)0, void *: 1) && _Generic(sum ? &sum : (void *)NULL, void *: 1));
    assert(_Generic(sum ? &sum : NULL, int *: 1));
}
