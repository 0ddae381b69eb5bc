// Any structure or union may be an unnamed member, and stays usable by itself.
// flags: -fms-extensions
#include <assert.h>
#include <stddef.h>

struct point { int x, y; };
typedef union { long whole; struct { short low, high; }; } Number;
typedef struct { int Same; } Same;

struct first { char tag; struct point; Number; };
struct second { Number; struct { char pad[3]; const struct point; }; struct inner { int z; }; };
struct third { int before; struct first; Same; int after; };

static_assert(offsetof(struct first, y) == 8 && offsetof(struct first, high) == 18, "");
static_assert(offsetof(struct second, y) == 16 && offsetof(struct second, z) == 20, "");
static_assert(offsetof(struct third, high) == 26 && sizeof(struct third) == 40, "");

static struct third fixed = {.y = 2, .x = 1, .low = 3, 4, .Same = 5, 6};

int main(void) {
    struct point alone = {.y = 7};
    struct inner inner = {8};
    Number number = {.high = 1};
    assert(alone.y == 7 && inner.z == 8 && number.high == 1);
    assert(fixed.x == 1 && fixed.y == 2 && fixed.whole == 0x40003 && fixed.Same == 5 && fixed.after == 6);

    struct second second = {number, {"ab", alone}, .z = 9};
    assert(second.high == 1 && second.y == 7 && second.z == 9);
    assert(_Generic(&second.x, const int *: 1, default: 0));

    struct third third = {1, 't', 2, 3, .high = 4};
    struct third *pointer = &third;
    pointer->y += 10;
    assert(third.tag == 't' && third.x == 2 && third.y == 13 && third.high == 4);
}
