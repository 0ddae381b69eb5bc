#include <assert.h>
#include <limits.h>

static int into_dead_code(int n) {
    int sum = 0;
    if (n) goto inside;
    if (0) {
        while (n < 5) {
            sum += 100;
        inside:
            sum += n++;
        }
    }
    return sum;
}

static int unrolled(int n) {
    int steps = 0, rounds = (n + 2) / 3;
    switch (n % 3) {
        do {
        case 0: steps++;
        case 2: steps++;
        case 1: steps++;
        } while (--rounds > 0);
    }
    return steps;
}

static int classify(long n) {
    switch (n) {
    case LONG_MIN: return 1;
    case -3 ... 2: return 2;
    case 3: case 4: default: return 3;
    case 5: case LONG_MAX: return 4;
    }
}

static int classify_wide(__int128 n) {
    switch (n) {
    case -1: return 1;
    case (__int128)1 << 64 ... ((__int128)1 << 64) + 5: return 2;
    }
    return 0;
}

int main(void) {
    assert(into_dead_code(0) == 0 && into_dead_code(3) == 107);
    for (int n = 1; n < 8; n++) assert(unrolled(n) == n);
    assert(classify(LONG_MIN) == 1 && classify(-3) == 2 && classify(2) == 2 && classify(-4) == 3);
    assert(classify(4) == 3 && classify(5) == 4 && classify(LONG_MAX) == 4);
    assert(classify_wide(-1) == 1 && classify_wide(((__int128)1 << 64) + 5) == 2 && classify_wide(5) == 0);

    int kept = 0;
    for (int i = 0; i < 6; i++) {
        switch (i) { case 1: continue; case 2: break; }
        do { if (i == 3) continue; if (i == 4) break; kept += i; } while (0);
    }
    assert(kept == 7);
}
