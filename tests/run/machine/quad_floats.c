// _Float128 arithmetic, comparisons and conversions, which libgcc does.
static volatile _Float128 one = 1, three = 3, zero = 0;
static volatile unsigned long largest = -1;

int main(void) {
    _Float128 third = one / three, nan = zero / zero;
    if (third * three != one || third - (double)third == 0 || (long double)third != 1.0L / 3) return 1;
    if (!(third < one) || third >= one || nan <= one || nan == nan || !__builtin_isunordered(nan, one)) return 2;
    if ((unsigned long)(_Float128)largest != largest || (int)-three != -3) return 3;
    if (!__builtin_signbit(-zero) || (one < three ? third : nan) != third) return 4;
    return 0;
}
