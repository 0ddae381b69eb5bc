// GCC makes none of these divisions, so the program must go on to the later reports.

volatile int least = -0x7fffffff - 1, zero, sink;

static int reciprocal(int number) { return 1 / number; }
static unsigned unsigned_reciprocal(unsigned number) { return 1 / number; }

int main(void) {
    int none = zero;
    __int128 wide = none + 1;

    sink = least / -1; // report: division of -2147483648 by -1
    sink = least % -1; // report: division of -2147483648 by -1
    sink = 1 / none; // report: division by zero
    sink = 0 % none; // report: division by zero
    wide / none; // report: division by zero
    (void)__builtin_ctz(none); // report: passing zero to ctz
    __builtin_popcount(1 << none - 1); // report: shift exponent -1
    (int[]){1 << none - 1}; // report: shift exponent -1

    int is_right = (none + 7) / -1 == -7 && (none + 7) % -1 == 0 && (none + 7u) / -1u == 0;
    for (int number = none + 1; number < 4; number++) {
        is_right &= reciprocal(number) == (number == 1) && reciprocal(-number) == -(number == 1);
        is_right &= unsigned_reciprocal(number) == (number == 1) && unsigned_reciprocal(-number) == 0;
    }
    return !is_right;
}
