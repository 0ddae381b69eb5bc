// The inner loop's values stay on the x87 stack, few are copied, and constants come from narrower floats.
// asm-count: ^fstpt <= 0
// asm-count: ^fldt <= 2
// asm-count: ^fld %st <= 4
int escape_time(long double cr, long double ci, int limit) {
    long double re = 0, im = 0;
    int n = 0;
    for (; n < limit && re * re + im * im <= 4; n++) {
        long double next = re * re - im * im + cr;
        im = 3 * re * im + ci;
        re = next;
    }
    return n;
}
