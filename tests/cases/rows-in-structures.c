// Where the sizes and the data of a matrix are members, a loop with more rows than registers still indexes each row
// by its counter alone. If its stores may change the sizes, they are read again.
// run
// asm-count(stencil): ^addss.*,4\) >= 12
// asm-count(stencil): ^(movslq|cltq) <= 10
struct matrix { float *data; int rows, columns; };

#define AT(m, x, y) m->data[(i + x) * m->rows * m->columns + (j + y) * m->columns + k]
#define ROW(m, x) AT(m, x, 0) + AT(m, x, 1) + AT(m, x, 2) + AT(m, x, 3)

__attribute__((optimize("no-tree-vectorize"))) void stencil(struct matrix *a, struct matrix *b, int i, int j, int n) {
    for (int k = 0; k < n; k++) AT(b, 0, 0) = ROW(a, 0) + ROW(a, 1) + ROW(a, 2) + ROW(a, 3);
}

__attribute__((noinline)) void fill(int *data, const int *columns, int row, int n) {
    for (int k = 0; k < n; k++) data[row * *columns + k] = 2;
}

int main(void) {
    int data[8] = {0};
    fill(data, data, 1, 3);
    return data[0] != 2 || data[1] != 0 || data[2] != 0 || data[3] != 2 || data[4] != 2;
}
