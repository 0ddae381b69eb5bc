// flags: -std=c23 -fsanitize=float-cast-overflow
typedef _BitInt(200) wide;
volatile wide one = 1, sink;
volatile unsigned _BitInt(200) none;
volatile double power = 0x1p199;

int main(void) {
    wide half = one << 198;
    wide least = -half - half;
    sink = half - 1 + half;
    sink = half + half; // report: cannot be represented in type 'wide'
    sink = least - one; // report: signed integer overflow
    sink = half * -2;
    sink = half * 2; // report: * 2 cannot be represented
    sink = -least; // report: negation of
    sink = least / -one; // report: by -1 cannot be represented
    sink = least / one + (least + 1) % -one;
    sink = none - 1;

    sink = one << 199; // report: 199
    sink = -one << 1; // report: left shift of negative value -1
    sink = one >> 200 * one; // report: shift exponent 200 is too large
    sink = 1 << half; // report: is too large for 32-bit type 'int'
    sink = one << -one; // report: shift exponent -1 is negative
    sink = least >> 199;

    sink = -power;
    sink = power; // report: is outside the range of representable values of type 'wide'
    sink = __builtin_ctzg(none); // report: passing zero to ctz
    sink = __builtin_ctzg(none, 0);
}
