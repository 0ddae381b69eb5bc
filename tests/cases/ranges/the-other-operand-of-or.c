// A test of `a | b` or `a & b` says more of one operand once the other is known.
void dead_zero(void), dead_sign(void), dead_both_negative(void), live_either(void), live_masked(void);

void nonzero(unsigned a, unsigned b) {
    if ((a | b) != 0 && a == 0 && b == 0) dead_zero();
}

void sign(int a, int b) {
    if ((a | b) < 0 && a >= 0 && b >= 0) dead_sign();
    if ((a & b) >= 0 && a < 0 && b < 0) dead_both_negative();
}

void undecided(int a, int b) {
    if ((a | b) < 0 && a < 0 && b >= 0) live_either();
    if ((a & b) == 0 && a != 0 && b != 0) live_masked();
}
