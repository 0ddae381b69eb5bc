// A cycle of floats goes through a free register, on an edge and before a call. Integers are exchanged in place.
// asm-count(delay_line): xorps <= 0
// asm-count(swapped_arguments): xorps <= 0
// asm-count(rotated_arguments): xorps <= 0
// asm-count(swapped_integers): xchg >= 1
// run
#define OPAQUE __attribute__((noipa))

OPAQUE void delay_line(float *out, const float *in, int count, float last, float older) {
    for (int i = 0; i < count; i++) {
        out[i] = in[i] + 0.5f * last + 0.25f * older;
        older = last;
        last = out[i];
    }
}

OPAQUE double digits(double a, double b, double c) { return 100 * a + 10 * b + c; }
OPAQUE double swapped_arguments(double a, double b, double c) { return digits(b, a, c); }
OPAQUE double rotated_arguments(double a, double b, double c) { return digits(b, c, a); }

OPAQUE long swapped_integers(long last, long older, int count) {
    while (count-- > 0) {
        long next = older ^ last;
        older = last;
        last = next;
    }
    return last;
}

int main(void) {
    const float in[] = {1, 2, 3};
    float out[3];
    delay_line(out, in, 3, 4, 8);
    if (out[0] != 5 || out[1] != 5.5f || out[2] != 7)
        return 1;
    return swapped_arguments(1, 2, 3) != 213 || rotated_arguments(1, 2, 3) != 231 || swapped_integers(1, 5, 4) != 4;
}
