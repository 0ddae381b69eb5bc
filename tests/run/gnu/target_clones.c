// All the versions of a function mean the same, and share its `static` variables.
#include <assert.h>

#define CLONES __attribute__((target_clones("avx2", "sse4.2", "default")))

CLONES int twice(int x) { return 2 * x; }

CLONES static const char *name(int *count) {
    static int calls;
    *count = ++calls;
    return __func__;
}

// A version with AVX would expect this in a register, where its callers do not put it.
typedef int eight __attribute__((vector_size(32)));
CLONES int last(eight v) { return v[7]; }

CLONES int jumps(int which) {
    static void *const labels[] = {&&first, &&second};
    goto *labels[which];
first:
    return 10;
second:
    return 20;
}

int main(void) {
    int (*volatile pointer)(int) = twice;
    assert(twice(1) + pointer(2) == 6 && pointer == twice);

    int count;
    name(&count);
    assert(name(&count)[4] == 0 && count == 2);
    assert(last((eight){1, 2, 3, 4, 5, 6, 7, 8}) == 8 && jumps(1) == 20);
}
