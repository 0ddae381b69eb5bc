// A float that one iteration stores and the next loads stays in a register, unless something else may write it.
// asm-count(upwards): ss +\(%rdi\),%xmm >= 1
// asm-count(upwards): ss +-0x4\( <= 0
// run
#define OPAQUE __attribute__((noipa))

OPAQUE void upwards(float *a, long count, float factor) {
    for (long i = 1; i < count; i++)
        a[i] = a[i - 1] * factor;
}

OPAQUE void downwards(double *a, double *end) {
    for (double *p = end - 1; p != a; p--)
        p[-1] += *p;
}

OPAQUE void two_back(float *a, int count) {
    for (int i = 2; i < count; i++)
        a[i] = a[i - 1] + a[i - 2];
}

OPAQUE void beside_another_store(float *a, float *b, int count) {
    for (int i = 1; i < count; i++) {
        a[i] = a[i - 1] + 1;
        b[i] *= 2;
    }
}

OPAQUE void beside_a_store_of_bytes(float *a, int count) {
    for (int i = 1; i < count; i++) {
        a[i] = a[i - 1] + 1;
        ((unsigned char *)&a[i])[3] = 0;
    }
}

OPAQUE void stored_first(float *restrict a, float *restrict b, int count) {
    for (int i = 1; i < count; i++) {
        a[i] = i;
        b[i] = a[i - 1];
    }
}

int main(void) {
    float a[6] = {1};
    upwards(a, 6, 2);
    upwards(0, 1, 2);
    if (a[5] != 32)
        return 1;

    double sums[] = {1, 2, 3, 4};
    downwards(sums, sums + 4);
    if (sums[0] != 10)
        return 2;

    a[0] = a[1] = 1;
    two_back(a, 6);
    if (a[5] != 8)
        return 3;

    float b[6];
    a[0] = 9;
    stored_first(a, b, 6);
    if (b[1] != 9 || b[5] != 4)
        return 4;

    beside_a_store_of_bytes(a, 6);
    if (a[5] > 0.5f || a[5] != a[2])
        return 5;

    float c[6] = {0};
    beside_another_store(c, c, 6);
    return c[5] != 62;
}
