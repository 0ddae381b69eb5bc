// Operations that do not depend on their unknown operand are constants.
#include <assert.h>

extern int x;
extern unsigned u;
extern struct { char c; } s;
int target;

int zeros[] = {0 * x, x & 0, x - x, s.c ^ s.c, x % 1, x && 0, x != x, u < 0, 0 << x, x ? 0 : 0, 3 * (x * 0)};
int ones[] = {x || 2, x <= x, u >= 0, -(x | -1), 1 + 0 * (x + u), x ? 1 : 1};
long addresses[] = {(long)&target * 1, (long)&target | 0};

int main(void) {
    for (unsigned i = 0; i < sizeof zeros / sizeof *zeros; i++) assert(zeros[i] == 0);
    for (unsigned i = 0; i < sizeof ones / sizeof *ones; i++) assert(ones[i] == 1);
    assert(addresses[0] == (long)&target && addresses[1] == (long)&target);
}
