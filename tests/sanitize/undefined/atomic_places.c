// The way to an atomic object is checked like any other.

struct counter { _Atomic char small; _Atomic char rows[2]; long last; };

_Alignas(8) char buffer[32];
volatile int one = 1, sink;

int main(void) {
    struct counter *good = (struct counter *)buffer;
    good->small++;
    sink = good->rows[one];
    sink = good->rows[one + 1]; // report: index 2 out of bounds

    struct counter *bad = (struct counter *)(buffer + one);
    bad->small = 4; // report: member access within misaligned address
    bad->small++; // report: member access within misaligned address
    sink = *(_Atomic _Bool *)(buffer + one); // report: load of value 5
}
