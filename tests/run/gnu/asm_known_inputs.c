// An input that the way to the statement has fixed is an immediate. One that it has only bounded keeps its value.
#include <assert.h>
#define TEST __attribute__((noipa)) static

TEST int fixed(int x, int step) {
#ifdef __OPTIMIZE__
    if (step == 3) __asm__("addl %1, %0" : "+r"(x) : "n"(step));
#else
    if (step == 3) x += step;
#endif
    return x;
}
TEST int bounded(int x, int step) {
    if (step == 3 || step == 4) __asm__("addl %1, %0" : "+r"(x) : "nr"(step));
    return x;
}

int main(void) {
    assert(fixed(1, 3) == 4 && fixed(1, 2) == 1);
    assert(bounded(1, 3) == 4 && bounded(1, 4) == 5 && bounded(1, 5) == 1);
}
