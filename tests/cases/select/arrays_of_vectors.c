// A small local array of vectors that only counters index lives in registers. Other arrays keep their loops.
// From -O2 on, the last unrolling takes such small nests for their own sake.
// flags: -O1
// run
// asm-count(product): rsp <= 0
// asm-count(product): ^mulps >= 10
// asm-count(in_memory): ^mulps <= 2
// asm-count(too_large): ^mulps <= 2

typedef float floats __attribute__((vector_size(16)));

__attribute__((noinline)) void product(floats *out, floats *a, floats *b, int count)
{
    floats sums[5][2];
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 2; j++)
            sums[i][j] = (floats){0};
    for (int k = 0; k < count; k++)
        for (int i = 0; i < 5; i++)
            for (int j = 0; j < 2; j++)
                sums[i][j] += a[5 * k + i] * b[2 * k + j];
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 2; j++)
            out[2 * i + j] = sums[i][j];
}

__attribute__((noinline)) void in_memory(floats sums[5][2], floats *a, floats *b, int count)
{
    for (int k = 0; k < count; k++)
        for (int i = 0; i < 5; i++)
            for (int j = 0; j < 2; j++)
                sums[i][j] += a[5 * k + i] * b[2 * k + j];
}

floats too_large(floats *a, floats *b, int chosen)
{
    floats products[5][20];
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 2; j++)
            products[i][j] = a[i] * b[j];
    return products[chosen][1];
}

int main(void)
{
    floats a[15], b[6], fast[10], slow[5][2] = {0};
    for (int i = 0; i < 15; i++)
        a[i] = b[i % 6] = (floats){i, 1, 2, -i};
    product(fast, a, b, 3);
    in_memory(slow, a, b, 3);
    return __builtin_memcmp(fast, slow, sizeof fast) != 0;
}
