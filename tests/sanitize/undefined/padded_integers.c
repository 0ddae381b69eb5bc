// flags: -std=c23
typedef _BitInt(17) small;
volatile small most = 65535, least = -65536, one = 1, sink;
volatile _BitInt(7) tiny = 63;
volatile _BitInt(63) roomy = 1LL << 40;
volatile _BitInt(100) large = (_BitInt(100))1 << 98;
volatile unsigned _BitInt(17) modular = 131071;
volatile struct { long value : 40; } field = {(1L << 39) - 1};

int main(void) {
    sink = most - one + one;
    sink = most + one; // report: 65535 + 1 cannot be represented in type 'small'
    sink = least + most;
    sink = least - one; // report: -65536 - 1 cannot be represented
    sink = least - 2wb; // report: -65536 - 2 cannot be represented
    sink = most * -one;
    sink = least * least; // report: -65536 * -65536 cannot be represented
    sink = -most;
    sink = -least; // report: negation of -65536
    sink = most / -one;
    sink = least / -one; // report: division of -65536 by -1

    tiny += 1wb; // report: 63 + 1 cannot be represented
    roomy = roomy * roomy; // report: cannot be represented in type '_BitInt(63)'
    large = large + large; // report: cannot be represented in type '_BitInt(100)'

    // None of these is computed in a signed `_BitInt`.
    sink = most + 1;
    modular = modular * modular;
    field.value = field.value + field.value;
    field.value *= field.value;
    field.value = -field.value;
}
