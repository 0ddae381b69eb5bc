// A clamp at zero and a loop's exit both use the flags of the sum before them, and the clamped index is not extended.
// asm-count(at_least_zero): ^(test|cmp) <= 0
// asm-count(clamped_entry): ^(movsl|cltq|cdqe) <= 0
// asm-count(count_down): ^(test|cmp) <= 1
int at_least_zero(int a, int b) {
    int sum = a - b * b;
    return sum < 0 ? 0 : sum;
}

int clamped_entry(const int *table, int index) {
    if (index < 0) index = 0;
    if (index > 88) index = 88;
    return table[index];
}

void count_down(unsigned *out, int count, unsigned state) {
    while (count-- > 0) {
        state ^= state >> 3;
        *out++ = state;
    }
}
