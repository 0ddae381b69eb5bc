// A conversion that is exact raises nothing, and one that only drops a fraction raises no more than inexact.
// flags: -lm
#include <fenv.h>
#include <stdio.h>

static int failures;

#define BOTH_WAYS(F, I, number)                                                                 \
    do {                                                                                        \
        volatile I whole = (number), back;                                                      \
        feclearexcept(FE_ALL_EXCEPT);                                                           \
        volatile F real = whole;                                                                \
        back = real;                                                                            \
        if (fetestexcept(FE_ALL_EXCEPT) || back != whole) failures += puts(#F " " #I " " #number) >= 0; \
    } while (0)

#define FRACTION(F, I, number, expected)                                                        \
    do {                                                                                        \
        volatile F real = (number);                                                             \
        feclearexcept(FE_ALL_EXCEPT);                                                           \
        volatile I whole = real;                                                                \
        if (fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) || whole != (expected))                   \
            failures += puts(#F " " #I " " #number) >= 0;                                       \
    } while (0)

#define WIDTH(F, I, bits)                                                                       \
    BOTH_WAYS(F, unsigned I, 0);                                                                \
    BOTH_WAYS(F, unsigned I, 5);                                                                \
    BOTH_WAYS(F, unsigned I, (unsigned I)1 << (bits - 1));                                      \
    BOTH_WAYS(F, unsigned I, (unsigned I)7 << (bits - 3));                                      \
    BOTH_WAYS(F, signed I, -5);                                                                 \
    BOTH_WAYS(F, signed I, (unsigned I)1 << (bits - 1));                                        \
    BOTH_WAYS(F, signed I, (unsigned I)3 << (bits - 3));                                        \
    FRACTION(F, unsigned I, -0.75, 0);                                                          \
    FRACTION(F, unsigned I, 0x1p-140, 0);                                                       \
    FRACTION(F, unsigned I, 2.5, 2);                                                            \
    FRACTION(F, signed I, -2.5, -2)

#define ALL(F) WIDTH(F, char, 8); WIDTH(F, short, 16); WIDTH(F, int, 32); WIDTH(F, long, 64); WIDTH(F, __int128, 128)

typedef double doubles __attribute__((vector_size(16)));
typedef unsigned long naturals __attribute__((vector_size(16)));

int main(void) {
    ALL(float);
    ALL(double);
    ALL(long double);
    ALL(_Float128);
    BOTH_WAYS(long double, unsigned long, -1);
    BOTH_WAYS(long double, unsigned __int128, (unsigned __int128)-1ul << 30);
    BOTH_WAYS(double, __int128, -((__int128)0x1fffffffffffff << 40));

    volatile doubles reals = {3, 0x1.8p63};
    feclearexcept(FE_ALL_EXCEPT);
    volatile naturals wholes = __builtin_convertvector(reals, naturals);
    return failures + (fetestexcept(FE_ALL_EXCEPT) || wholes[0] != 3 || wholes[1] != 3ul << 62);
}
