#include <assert.h>
#include <complex.h>
#include <math.h>

#define CHECK_ARITHMETIC(type) { \
    volatile _Complex type a = 3 + 4i, b = 1 - 2i; \
    volatile type two = 2; \
    assert(a + b == 4 + 2i && a - b == 2 + 6i && a * b == 11 - 2i && a * b / two == (_Complex type)(11 - 2i) / 2); \
    assert(-a == -3 - 4i && ~a == 3 - 4i && two - a == -1 - 4i && two * a == 6 + 8i && a != b && (type)a == 3); \
    _Complex type c = 4 + 4i; \
    c /= (_Complex type)(two + 2i); \
    assert(c == 2 && c++ == 2 && (c *= a) == 9 + 12i); \
    __real__ c = 0; \
    assert(c && __imag__ c == 12); \
}

int main(void) {
    CHECK_ARITHMETIC(float)
    CHECK_ARITHMETIC(double)
    CHECK_ARITHMETIC(long double)
    CHECK_ARITHMETIC(int)
    CHECK_ARITHMETIC(long)

    /* An infinity stays one, although the schoolbook product is all NaN. */
    volatile double complex infinite = CMPLX(INFINITY, NAN), unit = CMPLX(1, 1);
    assert(isinf(creal(infinite * unit)));
    volatile double complex negative_zero = CMPLX(1, -0.0);
    assert(signbit(cimag(negative_zero + 1.0)) && !signbit(cimag(conj(negative_zero))));
}
