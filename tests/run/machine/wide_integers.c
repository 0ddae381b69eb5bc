// 128-bit integers: in registers, on the stack, and through libgcc.
typedef __int128 wide;
typedef unsigned __int128 uwide;
#define OPAQUE __attribute__((noipa))
#define WIDE(high, low) ((wide)((uwide)(high) << 64 | (low)))

// Only one register is left for `split`, so it goes on the stack and `last` takes that register.
OPAQUE wide crowded(long a, wide b, long c, long d, wide split, long last, char extra, wide aligned) {
    return a + b + c + d + split * last + extra - aligned;
}
OPAQUE wide quotient(wide a, wide b) { return a / b; }
OPAQUE uwide rest(uwide a, uwide b) { return a % b; }
OPAQUE double to_double(wide a) { return a; }
OPAQUE uwide from_long_double(long double a) { return a; }
OPAQUE uwide sum_of_powers(int count) {
    uwide sum = 0, power = 1;
    while (count--) sum += power, power *= 3;
    return sum;
}

int main(void) {
    if (crowded(1, WIDE(1, 0), 2, 3, WIDE(2, 5), 7, 4, WIDE(5, 1)) != WIDE(10, 44)) return 1;
    if (quotient(-WIDE(6, 0), 3) != -WIDE(2, 0)) return 2;
    if (rest(WIDE(1, 0), 10) != 6) return 3;
    if (to_double(-WIDE(1, 0)) != -0x1p64) return 4;
    if (from_long_double(0x1.8p127L) != (uwide)WIDE(0xc000000000000000, 0)) return 5;
    uwide power = 1;
    for (int i = 0; i < 70; i++) power *= 3;
    return sum_of_powers(70) != (power - 1) / 2;
}
