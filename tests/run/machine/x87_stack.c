// More long doubles than the x87 stack holds, live across calls, loops and switches.
#define OPAQUE __attribute__((noipa))

OPAQUE long double twice(long double x) { return x + x; }
OPAQUE _Complex long double pair(long double a, long double b) { return __builtin_complex(a, b); }

OPAQUE long double rotate_many(long double a, int rounds) {
    long double b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7, i = a + 8, j = a + 9;
    while (rounds--) {
        long double first = a;
        a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = j, j = first;
    }
    return a - b + c * d - e + f * g - h + i * j;
}

OPAQUE long double exchange(long double a, long double b, int rounds) {
    long double kept = a * b;
    for (; rounds; rounds--) {
        long double old = a;
        switch (rounds) {
        case 1: a = twice(b); break;
        case 2: a = b - kept; break;
        case 3: a = -b; break;
        case 4: a = b / 2; break;
        case 5: a = kept; break;
        default: a = b;
        }
        b = old;
    }
    return a - b + kept;
}

int main(void) {
    // A result that is left on the stack would overflow it within nine rounds.
    for (int round = 0; round < 20; round++) {
        twice(1);
        pair(1, 2);
        if (__imag__ pair(3, 4) != 4 || __real__ pair(5, 6) != 5) return 1;
        if (rotate_many(0, 3) != 3 - 4 + 5 * 6 - 7 + 8 * 9 - 0 + 1 * 2) return 2;
        if (exchange(2, 4, 6) != -16 + 6 + 8) return 3;
    }
    return 0;
}
