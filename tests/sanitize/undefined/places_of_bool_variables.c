// A variable that holds no valid _Bool is reported on the line of the operator that uses it.
#include <string.h>

_Bool flag;
volatile int four = 4, sink;

static void take(int value) { sink = value; }

int main(void) {
    memset(&flag, four, 1);
    sink = // report: load of value 4
        flag;
    sink = flag
        + four; // report: load of value 4
    sink = four * // report: load of value 4
        flag;
    sink = ! // report: load of value 4
        flag;
    take( // report: load of value 4
        flag);
    if (four && // report: load of value 4
        flag)
        sink = 1;
    if (
        flag) // report: load of value 4
        sink = 2;
}
