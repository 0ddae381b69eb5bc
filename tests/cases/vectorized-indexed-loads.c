// A load by a computed index is gathered, if every iteration makes it and no store can change what it reads.
// run
// asm-count(divide): ^divps >= 1
// asm-count(divide_backward): ^divps >= 1
// asm-count(divide_in_place): ^divps <= 0
// asm-count(divide_if_valid): ^divps <= 0
// asm-count(divide_until_invalid): ^divps <= 0
#define APART __attribute__((noinline))

APART void divide(float *restrict out, const float *table, const int *keys, int count) {
    for (int i = 0; i < count; i++) out[i] = table[keys[i]] / out[i];
}

APART void divide_backward(float *restrict out, const float *table, const int *keys, int count) {
    for (int i = count - 1; i >= 0; i--) out[i] = table[(keys[i] & 7) + 1] / out[i];
}

APART void divide_in_place(float *out, const int *keys, int count) {
    for (int i = 0; i < count; i++) out[i] = out[keys[i]] / out[i];
}

APART void divide_if_valid(float *restrict out, const float *table, const int *keys, int count) {
    for (int i = 0; i < count; i++)
        if (keys[i] >= 0) out[i] = table[keys[i]] / out[i];
}

APART void divide_until_invalid(float *restrict out, const float *table, const int *keys) {
    for (int i = 0; i < 1000 && keys[i] >= 0; i++) out[i] = table[keys[i]] / out[i];
}

int main(void) {
    enum { LENGTH = 23 };
    float table[20], out[LENGTH];
    int keys[LENGTH];
    for (int i = 0; i < 20; i++) table[i] = 1 << i;
    for (int i = 0; i < LENGTH; i++) keys[i] = i * 7 % 20 - 10, out[i] = 2;

    divide(out, table + 10, keys, LENGTH);
    divide_backward(out, table, keys, LENGTH);
    for (volatile int i = 0; i < LENGTH; i++)
        if (out[i] != table[(keys[i] & 7) + 1] / (table[keys[i] + 10] / 2)) return 1;
}
