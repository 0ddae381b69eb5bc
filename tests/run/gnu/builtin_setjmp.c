// After `__builtin_longjmp` every variable has its latest value, however it was written. Five words are enough.
#define OPAQUE __attribute__((noipa))

struct Triple { long a, b, c; };
static struct { void *words[5]; long after; } buffer = {.after = 77};
static const struct Triple ones = {1, 1, 1}, twos = {2, 2, 2};

OPAQUE void leave(void **words) { __builtin_longjmp(words, 1); }
static void set(int *place, int value) { *place = value; }
static int get(int *place) { return *place; }

OPAQUE long every_kind(int parameter, struct Triple passed) {
    struct Triple copied = ones, cleared = ones, seen;
    int indirect;
    long double extended = 1;
    set(&indirect, 1);
    if (__builtin_setjmp(buffer.words)) {
        seen = copied;
        return seen.c + cleared.b + get(&indirect) + parameter + passed.a + extended;
    }
    copied = passed = twos;
    __builtin_memset(&cleared, 0, sizeof cleared);
    set(&indirect, 2);
    extended = parameter = 2;
    leave(buffer.words);
    return 0;
}

// One call fills several buffers, each with its own stack pointer, and a copy of a buffer is as good.
OPAQUE int several(int length) {
    void *words[3][5], *copy[5];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        *(volatile char *)__builtin_alloca(length) = 0;
        if (__builtin_setjmp(words[i])) return count;
        count++;
    }
    __builtin_memcpy(copy, words[0], sizeof copy);
    leave(copy);
    return 0;
}

int main(void) { return every_kind(1, ones) != 10 || several(100) != 3 || buffer.after != 77; }
