// Among members, `struct tag;` means the visible tag. It does not declare a new one in the block.
// flags: -fms-extensions
#include <assert.h>

struct point { int x, y; };

int main(void) {
    struct labelled { char label; struct point; } labelled = {'a', 1, 2};
    struct point alone = {3, 4};
    assert(labelled.y == 2 && alone.y == 4);

    {
        struct point;
        struct point *hidden = 0;
        struct point { char only; };
        assert(sizeof *hidden == 1);
    }
}
