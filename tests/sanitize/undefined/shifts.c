volatile int one = 1;
volatile long sink;

int main(void) {
    int width = 32 * one;
    long far = 0x100000000 * one;
    sink = one << width; // report: shift exponent 32 is too large for 32-bit type 'int'
    sink = 7u >> width; // report: shift exponent 32 is too large for 32-bit type 'unsigned int'
    sink = one >> -one; // report: shift exponent -1 is negative
    sink = one << far; // report: shift exponent 4294967296 is too large
    sink = 1L << 2 * width; // report: shift exponent 64 is too large for 64-bit type 'long int'
    sink = -one << 1; // report: left shift of negative value -1
    sink = one << 31; // report: left shift of 1 by 31 places cannot be represented in type 'int'
    sink = 3 << (width - 2); // report: left shift of 3 by 30 places
    sink = (one + 4) << (width - 3); // report: left shift of 5 by 29 places
    sink = 1 << 31; // report: left shift of 1 by 31 places
    sink = -1 << 4; // report: left shift of negative value -1
    sink = (__int128)one << 4 * width; // report: shift exponent 128 is too large for 128-bit type
    width << width; // report: shift exponent 32

    unsigned char byte = 200 * one;
    sink = byte << 24; // report: left shift of 200 by 24 places
    sink = (unsigned)byte << 24 | byte << 23 | -one >> 3 | 1 << (width - 2);

    // Where a constant is required, it stays one.
    static int fixed = 1 << 31;
    enum { SIGN = 1 << 31 };
    switch (one) {
    case 1 << 31:
        return 1;
    }
    return fixed != SIGN;
}
