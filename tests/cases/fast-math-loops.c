// flags: -ffast-math
// run
// asm-count(normalize): div <= 1
// asm-count(scale): div <= 1
// asm-count(either): div >= 2
// asm-count(either): mul <= 0

void normalize(double *x, double *y, double *z, double length) {
    *x /= length;
    *y /= length;
    *z /= length;
}

struct node { struct node *next; double a, b, c; };

void scale(struct node *n, double by) {
    for (; n; n = n->next) n->a /= by, n->b /= by;
}

void either(double *x, long double *y, double by) {
    *x /= by;
    *y /= by;
}

double mixed(struct node *n) {
    double total = 1000, product = 1;
    for (; n; n = n->next) {
        total = n->c + (total - n->a + n->b) - n->a;
        product = n->b * (product * n->a);
    }
    return total + product;
}

static volatile double two = 2;

int main(void) {
    struct node last = { 0, 2, 4, 8 }, first = { &last, 16, 32, 64 };
    normalize(&first.a, &first.b, &first.c, two);
    scale(&first, two);
    return mixed(&first) != 1032 + 8 + 64;
}
