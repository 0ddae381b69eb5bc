// Structures of floats keep their members apart through inlined calls, joins and loops.
#include <stdlib.h>

typedef struct { float x, y, z; } Triple;
typedef struct { int count; float weight; } Mixed;

static Triple add(Triple a, Triple b) { return (Triple){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Triple swap(Triple a) { return (Triple){a.y, a.x, a.z}; }
static Mixed heavier(Mixed m) { m.weight *= 2; return m; }

__attribute__((noipa)) static Triple total(Triple start, Triple *each, int n) {
    for (int i = 0; i < n; i++) {
        start = i & 1 ? swap(start) : add(start, each[i]);
        each[i] = start;
    }
    return start;
}

__attribute__((noipa)) static void weigh(Mixed *m, int n) {
    Mixed kept = *m;
    while (n--) kept = heavier(kept);
    *m = kept;
}

int main(void) {
    Triple each[3] = {{1, 2, 3}, {0, 0, 0}, {10, 20, 30}};
    Triple sum = total((Triple){100, 200, 300}, each, 3);
    if (sum.x != 212 || sum.y != 121 || sum.z != 333 || each[1].x != 202 || each[1].y != 101) abort();

    // As a float, these bits are a signaling NaN.
    Mixed m = {0x7f800001, 1.5f};
    weigh(&m, 3);
    if (m.count != 0x7f800001 || m.weight != 12) abort();
}
