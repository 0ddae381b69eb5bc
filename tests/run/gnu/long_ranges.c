// A long range designator of an automatic object is a loop. It must give what the static object has.
// flags: -w
#include <assert.h>
#include <string.h>

struct cell { struct { short a, b; } pair; unsigned low : 3, high : 9; char name[4]; union { char c; int i; } u; };
#define AGREE(type, dimensions, ...)                           \
    {                                                          \
        static type expected dimensions = __VA_ARGS__;         \
        type local dimensions = __VA_ARGS__;                   \
        assert(sizeof local == sizeof expected && !memcmp(local, expected, sizeof local)); \
    }

static int calls;
static int next(void) { return ++calls; }

int main(void) {
    AGREE(char, [], {[3 ... 999] = 'x', [500] = 0})
    AGREE(double, [700], {[650] = 1, [0 ... 699] = 2.5, [10 ... 400] = 0})
    AGREE(short, [30][40], {[1 ... 28][2 ... 37] = 7, [5] = {1, 2}, [6 ... 7] = {[1 ... 2] = 3}})
    AGREE(struct cell, [400],
          {[0 ... 399] = {{1, 2}, 3, 300, "abc", {.i = -1}}, [7] = {.high = 1}, [8].name = "z", [9].u.c = 1,
           [100 ... 398].pair = {5}, [20 ... 350].low = 6})

    int once[1000000] = {[0 ... 999999] = next()};
    assert(calls == 1 && once[0] == 1 && once[999999] == 1);
    struct cell few[3] = {[0 ... 2].low = next(), [0] = {.high = 1}};
    assert(calls == 2 && few[0].low == 0 && few[1].low == 2 && few[2].low == 2);

    // Each element of a range has its own member in use.
    union either { struct { int x, y; } pair; long whole; };
#define MEMBERS(last) {[1].whole = -1, [2 ... last].pair.x = 1, [0 ... last].pair.y = 2, [3].pair.y = 3}
    AGREE(union either, [], MEMBERS(4))
    AGREE(union either, [], MEMBERS(400))
    union either mixed[] = MEMBERS(4);
    assert(mixed[1].pair.x == 0 && mixed[1].pair.y == 2 && mixed[2].pair.x == 1 && mixed[3].pair.x == 1);

    struct cell model = {.high = 77}, copies[300] = {[1 ... 299] = model};
    assert(copies[0].high == 0 && copies[1].high == 77 && copies[299].high == 77);
}
