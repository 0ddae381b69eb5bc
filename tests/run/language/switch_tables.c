// Switches that only choose constants, and tables of numbers at the limits of their types.
static const unsigned char bytes[] = {0, 255, 256 - 1, 1};
static const struct { short a; _Bool b; unsigned c : 3; long d; } rows[] = {32767, 2, 7, 5, {1, 1, 1, 0x7fffffffffffffff}};

__attribute__((noinline)) static long width(unsigned char kind, int *shift) {
    long result = -1;
    int by = 9;
    switch (kind) {
    case 250: result = 1L << 40; by = -128; break;
    case 251 ... 252: result = -5; by = 127; break;
    case 254: result = 6; by = 0; break;
    case 255: result = 7; by = 1; break;
    }
    *shift = by;
    return result;
}

int main(void) {
    static const long widths[] = {-1, 1L << 40, -5, -5, -1, 6, 7, -1};
    static const int shifts[] = {9, -128, 127, 127, 9, 0, 1, 9};
    for (int i = 0, shift; i < 8; i++)
        if (width(249 + i, &shift) != widths[i] || shift != shifts[i])
            return 1;
    return bytes[1] != bytes[2] || sizeof bytes != 4 || rows[0].a != 32767 || rows[0].b != 1 || rows[0].c != 7
           || rows[0].d != 5 || rows[1].d != __LONG_MAX__;
}
