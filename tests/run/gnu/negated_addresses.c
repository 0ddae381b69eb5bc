// An address is still a constant when two negations cancel.
#include <assert.h>

int target;
#define AT ((long)&target)
long found[] = {-(-AT), ~~AT, -(4 - AT), 4 - -AT, -(-AT + 4), -~AT, ~-AT, -AT * -1, -(-AT - 2)};
int distances[] = {0, 0, -4, 4, -4, 1, -1, 0, 2};
long cancelled = (AT + 3) + -AT;

int main(void) {
    for (int i = 0; i < 9; i++) assert(found[i] == AT + distances[i]);
    assert(cancelled == 3);
}
