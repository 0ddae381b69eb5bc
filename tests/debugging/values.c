/* Variables that live in registers, through the passes that copy, move and replace code. */
volatile int tick, input = 5;
int table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
#define OPAQUE __attribute__((noipa))

OPAQUE int probe(int value) {
    tick++;
    return value + 1;
}

static inline int clamp(int value, int low, int high) {
    int result = value;
    if (result < low)
        result = low;
    if (result > high)
        result = high;
    return probe(result);
}

OPAQUE int rotated(const int *items, int count) {
    int sum = 0, previous = -1;
    for (int i = 0; i < count; i++) {
        int item = items[i];
        sum += item * previous;
        previous = i;
        tick++;
    }
    return probe(sum) + previous;
}

OPAQUE int unrolled(int base) {
    int last = base;
    for (int i = 0; i < 3; i++) {
        int next = base * i + last;
        tick = next + last;
        last = next;
    }
    return last;
}

OPAQUE int threaded(int a, int b) {
    int mode = 0, scaled = a;
    if (a > b) {
        mode = 1;
        scaled = probe(a) * 3;
    }
    int mixed = scaled ^ b;
    if (mode)
        mixed += probe(7);
    else
        tick += 2;
    return probe(mixed) + mode;
}

OPAQUE long crowded(long a, long b, long c, long d, long e, long f, long g, char h) {
    long ab = a * b, cd = c * d, ef = e * f, gh = g * h;
    long ac = a ^ c, bd = b ^ d, eg = e ^ g, fh = f ^ h;
    while (a-- > 0) {
        ab += probe(cd);
        ef -= probe(gh);
        long swap = ac;
        ac = bd;
        bd = swap;
    }
    return ab + cd + ef + gh + ac + bd + eg + fh;
}

OPAQUE double floating(double x, float y, int unused, _Bool flag) {
    double product = x * y;
    const double half = 0.5;
    if (flag)
        product += probe(2);
    return product * half + x;
}

OPAQUE int walked(const int *next, int left) {
    const char *name = "walk";
    int found = 0;
    while (left-- > 0) {
        switch (*next++ & 3) {
        case 0:
            found += 10;
            break;
        case 1:
            continue;
        default:
            found = clamp(found + left, 2, 9);
        }
        tick++;
    }
    return found + name[found & 3];
}

static int depth(int n, int carried) {
    if (n == 0)
        return probe(carried);
    int below = depth(n - 1, carried + n);
    return below + n;
}

int main(void) {
    int n = input;
    int result = rotated(table, n - 1);
    result += unrolled(n);
    result += threaded(n, 2) + 1;
    result += threaded(2, n);
    result += crowded(2, n, 3, 4, 5, 6, 7, 'x');
    result += floating(1.5, n, 77, n > 2);
    result += walked(table, n);
    result += depth(n - 3, 1);
    return probe(result) == 0;
}
