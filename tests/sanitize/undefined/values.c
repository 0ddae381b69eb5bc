#include <string.h>

struct flags { _Bool is_set; _Bool bit : 1; };
volatile int one = 1;
volatile long sink;

static void arrays(int length, unsigned count) {
    char signed_length[length]; // report: variable length array bound evaluates to non-positive value 0
    sink = sizeof(char[count]); // report: non-positive value 0
    sink = (long)signed_length;
}

int main(void) {
    struct flags flags;
    memset(&flags, 5 * one, sizeof flags);
    sink = flags.is_set; // report: load of value 5, which is not a valid value for type '_Bool'
    sink = flags.bit;
    flags.is_set = one;
    sink = flags.is_set;

    arrays(one, one);
    arrays(one - 1, one - 1);
    sink = __builtin_clz(one - 1); // report: passing zero to clz(), which is not a valid argument
    sink = __builtin_ctzl(one - 1); // report: passing zero to ctz()
    sink = __builtin_clz(one) + __builtin_ffs(one - 1) + __builtin_popcount(one - 1);
}
