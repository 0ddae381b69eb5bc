/* Variables that live in memory, through the passes that drop, delay and merge stores and share slots. */
volatile int tick, input = 3;
int total;
#define OPAQUE __attribute__((noipa))

struct pair { short low, high; int rest; };
struct wide { long parts[5]; };

OPAQUE void touch(void *address) {
    tick += *(char *)address;
}

OPAQUE int overwritten(int n) {
    int cell = 1;
    touch(&cell);
    cell = n;
    tick++;
    cell = n + 7;
    touch(&cell);
    cell = 99;
    tick++;
    return n;
}

OPAQUE void promoted(int n) {
    int sum = 0;
    touch(&sum);
    for (int i = 0; i < n; i++) {
        sum += i + 2;
        total += sum;
    }
    touch(&sum);
}

OPAQUE void merged(int n) {
    struct pair pair = {0, 0, 0};
    touch(&pair);
    pair.low = 5;
    n *= n;
    pair.high = 6;
    pair.rest = 7;
    touch(&pair);
    tick = n;
}

static inline void scratch(int fill) {
    int room[8] = {fill, fill + 1};
    touch(room);
    tick++;
}

OPAQUE void shared(int n) {
    scratch(n);
    {
        long other[4] = {n, 2, 3, 4};
        touch(other);
    }
    scratch(n + 10);
}

OPAQUE long by_value(struct wide wide, int addressed) {
    touch(&addressed);
    wide.parts[1] = addressed;
    touch(&wide);
    return wide.parts[4];
}

OPAQUE int taken_apart(int n) {
    struct pair pair = {1, 2, n};
    int *inside = &pair.rest;
    *inside += tick;
    tick++;
    pair.low = pair.rest;
    tick++;
    return pair.low + pair.high;
}

OPAQUE int varying(int n) {
    _Alignas(64) int aligned[2] = {n, 8};
    touch(aligned);
    return aligned[1];
}

int main(void) {
    struct wide wide = {{1, 2, 3, 4, 5}};
    int n = input;
    overwritten(n);
    promoted(n);
    merged(n);
    shared(n);
    by_value(wide, n);
    taken_apart(n);
    varying(n);
    return 0;
}
