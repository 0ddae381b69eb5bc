#include <limits.h>
#include <stdlib.h>

typedef int four __attribute__((vector_size(16)));
volatile int one = 1;
volatile long sink;

static int add(int a, int b) { return a + b; } // report: signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'

static int count_up(int from, int steps) {
    for (int i = 0; i < steps; i++)
        from++; // report: 2147483647 + 1 cannot
    return from;
}

// The promise of no overflow would make this loop endless, and its check needless.
static int until_it_wraps(int i) {
    int steps = 0;
    for (; i > 0; i += 1 << 29) // report: 1610612737 + 536870912 cannot
        steps++;
    return steps;
}

int main(void) {
    int most = INT_MAX - 1 + one;
    int least = -most - one;
    long long wide = LLONG_MAX - 1 + one;
    if (add(most, one) != INT_MIN || add(most, one) != INT_MIN)
        return 1;
    sink = least - one; // report: -2147483648 - 1 cannot be represented in type 'int'
    sink = least - 1000; // report: cannot be represented in type 'int'
    sink = 5 - least; // report: 5 - -2147483648 cannot
    sink = most * (one + 1); // report: 2147483647 * 2 cannot
    sink = most * 100000; // report: 2147483647 * 100000 cannot
    sink = -least; // report: negation of -2147483648 cannot be represented in type 'int'
    sink = abs(least); // report: negation of -2147483648
    sink = wide + one; // report: 9223372036854775807 + 1 cannot be represented in type 'long long int'
    sink = wide + 0x100000000; // report: 9223372036854775807 + 4294967296 cannot
    sink = count_up(most - 2, 5);
    if (until_it_wraps(one) != 4)
        return 2;

    int unused = most + one; // report: 2147483647 + 1 cannot
    int changed = least;
    changed -= one; // report: -2147483648 - 1 cannot
    changed *= 3; // report: 2147483647 * 3 cannot

    unsigned short factor = 65535 * one;
    sink = factor * factor; // report: 65535 * 65535 cannot
    __int128 huge = (__int128)wide << 64;
    sink = (huge + huge) >> 64; // report: cannot be represented in type '__int128'
    four lanes = {1, 2, most, 4};
    lanes += lanes; // report: 2147483647 + 2147483647 cannot
    sink = lanes[0];

    // None of these overflows.
    signed char small = 127 * one;
    small++;
    sink = small + (unsigned)most * 4u + (most - one) + (long)most * most;
    return changed != 2147483645;
}
