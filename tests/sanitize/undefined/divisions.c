// flags: -fsanitize=float-divide-by-zero
#include <limits.h>

volatile int zero;
volatile double sink;

// Their quotients are not used, so the program lives to report each.
static void divide(int dividend, int divisor) {
    dividend / divisor; // report: division by zero
    dividend % divisor; // report: division by zero
    (unsigned long)dividend / divisor; // report: division by zero
}

int main(void) {
    divide(7, 3);
    divide(7, zero);
    int least = INT_MIN + zero;
    least / (zero - 1); // report: division of -2147483648 by -1 cannot be represented in type 'int'
    sink = least / (zero - 2);
    sink = 1.0 / zero; // report: division by zero
    sink = 1.0L / zero; // report: division by zero
    sink = 1.0f / (zero + 1);
}
