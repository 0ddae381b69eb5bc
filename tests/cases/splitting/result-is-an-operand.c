// A remainder or a minimum goes on the way that knows which operand it gives, and stays on the other.
// asm-count(wrapped): ^div <= 0
// asm-count(unrelated): ^div <= 1
// asm-count(unrelated): live_between <= 1
// asm-count(least): ^cmov <= 0
// run
#define APART __attribute__((noipa))
void live_one(void), live_other(void), live_between(void);

APART unsigned wrapped(unsigned at, unsigned size, int verbose) {
    if (at < size) live_one();
    else live_other(), at = 0;
    if (verbose) live_between();
    return at % size;
}

APART unsigned unrelated(unsigned at, unsigned size, int verbose) {
    if (at <= size) live_one();
    else live_other(), at -= size;
    if (verbose) live_between();
    return at % size;
}

APART int signed_remainder(int at, int size) {
    if (size < 1) return 0;
    if (at < size) live_one();
    else live_other(), at = size - 1;
    return at % size;
}

APART int least(int is_small, int bits) {
    int size;
    if (is_small) live_one(), size = bits & 15;
    else live_other(), size = (bits & 15) + 200;
    return size < 100 ? size : 100;
}

int main(void) {
    if (wrapped(3, 5, 0) != 3 || wrapped(7, 5, 1) != 0) return 1;
    if (unrelated(5, 5, 0) != 0 || unrelated(13, 5, 1) != 3) return 2;
    if (signed_remainder(-7, 5) != -2 || signed_remainder(9, 5) != 4) return 3;
    return least(1, 7) != 7 || least(0, 7) != 100;
}
