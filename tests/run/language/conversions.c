#include <assert.h>

#define OPAQUE(type, value) ({ volatile type opaque = (value); opaque; })

int main(void) {
    assert((unsigned char)OPAQUE(int, -1) == 255 && (short)OPAQUE(unsigned, 0x18000) == -32768);
    assert((unsigned long)OPAQUE(signed char, -2) == 0xfffffffffffffffe && (long)OPAQUE(unsigned, -1) == 0xffffffff);
    assert((double)OPAQUE(unsigned long, -1) == 0x1p64 && (float)OPAQUE(unsigned, 0x80000000) == 0x1p31f);
    assert((float)OPAQUE(unsigned char, 200) == 200 && (double)OPAQUE(short, -5) == -5);
    assert((unsigned long)OPAQUE(double, 0x1.8p63) == 0xc000000000000000 && (unsigned)OPAQUE(float, 0x1p31) == 1u << 31);
    assert((unsigned char)OPAQUE(double, 200.9) == 200 && (int)OPAQUE(long double, -2.9L) == -2);
    assert((long double)OPAQUE(unsigned long, -1) == 0x1p64L - 1 && (unsigned long)OPAQUE(long double, 0x1p64L - 1) == -1);
    assert((__int128)OPAQUE(double, -0x1p100) == -((__int128)1 << 100) && (float)OPAQUE(unsigned __int128, 3) == 3);
    assert((double)(OPAQUE(_Float128, 1) / 3) == 1.0 / 3 && (long)OPAQUE(_Float128, -7.5) == -7);
    assert((long)(char *)OPAQUE(int, -1) == -1 && (long)(char *)OPAQUE(unsigned, -1) == 0xffffffff);

    _Bool flag = 0;
    flag += 2;
    assert(flag == 1 && flag++ == 1 && flag == 1 && --flag == 0 && --flag == 1);
    unsigned char byte = 250;
    int whole = 7;
    assert((byte += 10) == 4 && (byte >>= 1L) == 2 && (whole *= 0.5) == 3 && (whole /= -1u) == 0);

    struct odd { char bytes[3]; } row[4];
    struct odd *last = row + OPAQUE(unsigned char, 3);
    assert(last - row == 3 && row - last == -3 && last - OPAQUE(int, 2) == &row[1] && (last -= 3) == row);
}
