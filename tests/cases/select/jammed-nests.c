// Several iterations of an outer loop run through one inner loop, unless one of them touches what another writes.
// run
// flags: -fno-tree-loop-vectorize
#include <string.h>

#define APART __attribute__((noipa))
#define PLAIN __attribute__((noipa, optimize("no-loop-unroll-and-jam")))

enum { N = 21 };

#define PRODUCT(name) \
    void name(double *c, const double *a, const double *b, int n) { \
        for (int i = 0; i < n; i++) \
            for (int j = 0; j < n; j++) { \
                c[i * n + j] = 0; \
                for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; \
            } \
    }

// asm-count(product): mulpd >= 4
APART PRODUCT(product)
// asm-count(plain_product): mulpd <= 0
PLAIN PRODUCT(plain_product)

typedef struct {
    int rows, columns;
    double *cells;
} Matrix;

// The members are loaded within the nest, and some only if the inner loop runs.
// asm-count(product_of_records): mulpd >= 4
APART void product_of_records(Matrix *c, const Matrix *a, const Matrix *b) {
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < b->columns; j++) {
            double sum = 0;
            for (int k = 0; k < a->columns; k++) sum += a->cells[i * a->columns + k] * b->cells[k * b->columns + j];
            c->cells[i * c->columns + j] = sum;
        }
}

// Two inner loops, of which the second needs the sum of the first.
#define CENTRE(name) \
    void name(double (*a)[N], double *means, int rows) { \
        for (int j = 0; j < N; j++) { \
            means[j] = 0; \
            for (int k = 0; k < N; k++) means[j] += a[k][j]; \
            for (int k = 0; k < rows; k++) a[k][j] -= means[j] / N; \
        } \
    }

// asm-count(centre): subpd >= 2
APART CENTRE(centre)
PLAIN CENTRE(plain_centre)

// Each column takes from the one before, a row further down.
#define SKEW(name) \
    void name(double (*a)[N]) { \
        for (int j = 1; j < N; j++) \
            for (int k = 0; k < N - 1; k++) a[k][j] = a[k + 1][j - 1] / 3; \
    }

// asm-count(skew): divpd <= 0
APART SKEW(skew)
PLAIN SKEW(plain_skew)

// With a small width, the columns are not apart.
#define SMOOTH(name) \
    void name(double *a, int width) { \
        for (int j = 0; j < N; j++) \
            for (int k = 0; k < N; k++) a[k * width + j] = a[k * width + j] / 3 + j; \
    }

APART SMOOTH(smooth)
PLAIN SMOOTH(plain_smooth)

static double actual[3 * N][N], expected[3 * N][N];

static int differ_and_refill(void) {
    int differ = memcmp(actual, expected, sizeof actual);
    for (int i = 0; i < 3 * N; i++)
        for (int j = 0; j < N; j++) actual[i][j] = expected[i][j] = (i * 7 + j * 3) % 11 / 97.0;
    return differ;
}

int main(void) {
    differ_and_refill();
    // The result is the left matrix, the right one, partly both, or neither.
    for (int row = 0; row <= 2 * N; row += 7) {
        product(actual[row], actual[0], actual[N], N);
        plain_product(expected[row], expected[0], expected[N], N);
        if (differ_and_refill()) return 1;
    }

    product_of_records(&(Matrix){N, N, actual[2 * N]}, &(Matrix){N, N, actual[0]}, &(Matrix){N, N, actual[N]});
    plain_product(expected[2 * N], expected[0], expected[N], N);
    if (differ_and_refill()) return 4;

    // The means are a row that both loops touch, or only the second, or neither.
    for (int row = 0; row < 3 * N; row += N) {
        centre(actual, actual[row], 2 * N);
        plain_centre(expected, expected[row], 2 * N);
        if (differ_and_refill()) return 5;
    }

    skew(actual);
    plain_skew(expected);
    if (differ_and_refill()) return 2;

    for (int width = 0; width <= N; width++) {
        smooth(actual[0], width);
        plain_smooth(expected[0], width);
        if (differ_and_refill()) return 3;
    }
    return 0;
}
