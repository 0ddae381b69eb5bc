// An inlined body gives back the stack that it took, on every way out, and no more than that.
#define OPAQUE __attribute__((noipa))
#define INLINED static inline __attribute__((always_inline))

static volatile int size = 4000;

OPAQUE int fill(char *bytes, int value) { return bytes[0] = bytes[size - 1] = value; }

INLINED int straight(void) {
    char bytes[size];
    return fill(bytes, 1);
}

INLINED int branching(int round) {
    char outer[size];
    if (round & 1) return fill(outer, 1);
    for (;;) {
        char inner[size];
        if (fill(inner, 1)) return straight();
    }
}

INLINED int allocating(void) { return fill(__builtin_alloca(size), 1); }

int main(void) {
    char own[size];
    char *kept = __builtin_alloca(size);
    fill(own, 7);
    fill(kept, 8);
    int total = 0;
    for (int round = 0; round < 100000; round++) total += straight() + branching(round) + allocating();
    return total != 300000 || own[0] != 7 || kept[0] != 8;
}
