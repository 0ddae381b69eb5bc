// flags: -fsanitize=float-cast-overflow
volatile double one = 1;
volatile long sink;

int main(void) {
    sink = (int)(2147483648.0 * one); // report: 2.14748e+09 is outside the range of representable values of type 'int'
    sink = (int)(-2147483649.0 * one); // report: outside the range
    sink = (unsigned)-one; // report: -1 is outside the range of representable values of type 'unsigned int'
    sink = (unsigned char)(256 * one); // report: 256 is outside
    sink = (long)(float)(0x1p63 * one); // report: outside the range of representable values of type 'long int'
    sink = (short)(40000.0L * one); // report: 40000 is outside
    sink = (int)(__builtin_nan("") * one); // report: nan is outside
    sink = (int)1e20; // report: 1e+20 is outside
    char small = 100;
    small *= 2 * one; // report: 200 is outside

    sink = (int)(2147483647.9 * one);
    sink = (int)(-2147483648.9 * one);
    sink = (int)(float)(-0x1p31 * one);
    sink = (long)(-0x1p63 * one);
    sink = (unsigned)(-0.9 * one);
    sink = (_Bool)(1e300 * one);
}
