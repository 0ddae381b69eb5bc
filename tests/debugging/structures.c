// Structures in registers and in pieces, and arrays of variable length.
#define APART __attribute__((noinline, noipa))

struct point { int x, y; };
struct mixed { long count; double mean; };
struct floats { float a, b, c; };
struct large { long words[3]; int last; };
struct packed { unsigned low : 5, high : 11; short rest; };
union word { unsigned whole; unsigned char bytes[4]; };

int tick, total;

APART void look(long value) { total += value & 7; }

APART int in_registers(struct point p, struct mixed m, struct floats f) {
    look(1);
    return p.x * p.y + m.count * m.mean + f.a + f.b * f.c;
}

APART long on_stack(struct large big, int index) {
    look(2);
    return big.words[index] + big.last;
}

APART int in_a_loop(int n) {
    struct point first = { n, n * 3 };
    struct point moving = first;
    for (int i = 0; i < n; i++) {
        tick++;
        moving.x += i;
        moving.y ^= moving.x;
        look(3);
    }
    return first.x + moving.x * moving.y + first.y;
}

APART int partly_assigned(struct point p, struct packed bits, unsigned seed) {
    union word w = { seed };
    p.x = p.y + 5;
    bits.high = 77;
    w.bytes[1] = 9;
    look(4);
    return p.x * p.y + bits.low * bits.high + bits.rest + w.whole;
}

static void advance(struct point *p, int *steps, int by) {
    p->x += by;
    p->y *= by;
    ++*steps;
}

APART int freed_by_inlining(int n) {
    struct point p = { n, n + 4 };
    int steps = 0;
    while (steps < n) {
        tick++;
        advance(&p, &steps, n);
        look(5);
    }
    return p.x ^ p.y ^ steps;
}

APART int rows(int n, int m, int grid[n][m], int (*row)[m]) {
    look(6);
    return grid[n - 1][m - 1] + (*row)[1];
}

APART int arrays(int n, int m) {
    int line[n + 1];
    int grid[n][m];
    for (int i = 0; i <= n; i++) line[i] = i * 3;
    for (int i = 0; i < n * m; i++) grid[i / m][i % m] = i + 10;
    look(7);
    int sum = rows(n, m, grid, grid + 1);
    return sum + line[n] + line[total & 1];
}

int main(int argc, char **argv) {
    struct large big = { { argc, 2, 3 }, 4 };
    int sum = in_registers((struct point){ argc, 2 }, (struct mixed){ 7, 8.5 }, (struct floats){ 1, 2, 3 });
    sum += on_stack(big, argc);
    sum += in_a_loop(argc + 2);
    sum += partly_assigned((struct point){ 1, argc + 1 }, (struct packed){ 3, 4, 5 }, 0x01020304);
    sum += freed_by_inlining(argc + 1);
    if (argc > 1) sum += arrays(argc, argc + 1);
    return sum == 0 && argv;
}
