// Where signed arithmetic wraps, a test for its overflow is no dead code.
// flags: -fwrapv
#include <limits.h>
#include <stdlib.h>

int greatest = INT_MAX, least = INT_MIN;

int main(void) {
    int seen = 0;
    if (greatest + 1 < greatest) seen++;
    if (least - 1 >= least) seen++;
    if (abs(least) < 0) seen++;
    return seen != 3;
}
