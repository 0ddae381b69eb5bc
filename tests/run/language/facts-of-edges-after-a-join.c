// What one way into a join knows must not reach the others, whatever lies between the join and the use.
#include <string.h>

volatile int events;
static const int scales[] = {3, -4, 10, 16};

#define OPAQUE __attribute__((noipa))

OPAQUE int remainder_of(int way, int log, int v, int divisor) {
    int x;
    switch (way) {
    case 0: events++; x = v & 0x7fff; break;
    case 1: events--; x = v | -256; break;
    default: x = v;
    }
    if (log) events++;
    return x % 8 + x / divisor;
}

OPAQUE int scaled(int way, int log, int n, int index) {
    if (way == 0) {
        events++;
        index = 1;
    } else if (way == 1) {
        events--;
        index = 2;
    }
    if (log & 1) {
        events++;
        if (log & 2) return -1;
    }
    return n / scales[index];
}

OPAQUE int chosen(int a, int b, int log) {
    if (a > b) events++;
    if (log) events--;
    return a < b ? a * 3 : b + 7;
}

OPAQUE void copy(int way, int log, char *to, const char *from, unsigned long length) {
    if (way) {
        events++;
        length = 5;
    }
    if (log) events--;
    memcpy(to, from, length);
}

int main(void) {
    for (int log = 0; log < 2; log++) {
        if (remainder_of(0, log, -3, 5) != 5 + 6553 || remainder_of(0, log, 21, -5) != 5 - 4) return 1;
        if (remainder_of(1, log, 3, 5) != -5 - 50 || remainder_of(2, log, -21, 5) != -5 - 4) return 2;
        if (scaled(0, log, 50, 0) != -12 || scaled(1, log, 50, 0) != 5 || scaled(2, log, 50, 3) != 3) return 3;
        if (chosen(2, 1, log) != 8 || chosen(2, 2, log) != 9 || chosen(2, 3, log) != 6) return 4;

        char text[] = "--------";
        copy(0, log, text, "abcdefgh", 2);
        if (strcmp(text, "ab------")) return 5;
        copy(1, log, text, "ABCDEFGH", 2);
        if (strcmp(text, "ABCDE---")) return 6;
    }
    return scaled(0, 3, 50, 0) != -1;
}
