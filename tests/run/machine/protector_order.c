// Under the canary come arrays of characters, then objects with arrays, then all else, parameters included.
// not interpreted: it looks at the layout of frames.
// flags: -fstack-protector-strong
#include <stdint.h>
#include <stdlib.h>

struct record { long a, b, c; };
struct with_text { char text[24]; long after; };

__attribute__((noipa)) static void below(const void *low, const void *high) {
    if ((uintptr_t)low >= (uintptr_t)high) abort();
}

__attribute__((noipa)) static void locals(void) {
    long flag = 0;
    char small[2];
    int numbers[40];
    struct record record = {0};
    _Alignas(64) char aligned[20];
    struct with_text mixed;
    below(&flag, numbers), below(&record, numbers), below(numbers, &mixed);
    below(&mixed, small), below(&mixed, aligned);
}

__attribute__((noipa)) static void parameters(struct record record, struct with_text mixed) {
    char text[16];
    below(&record, &mixed), below(&mixed, text);
}

// A variable does not take the place that an array has left.
__attribute__((noipa)) static void scopes(void) {
    char outer[40];
    { char inner[200]; below(0, inner); }
    { struct { struct record first, second; } later; below(&later, outer); }
}

// The overflow passes the canary and the stack arguments, and is undone before the function returns.
__attribute__((noipa)) static void flip(volatile char *text, volatile char *end) {
    while (text < end) *text++ ^= 0x55;
}

__attribute__((noipa)) static long seventh(long a, long b, long c, long d, long e, char *end, long on_stack, struct record r,
                                           long double real) {
    char text[16];
    flip(text, end);
    volatile long seen = on_stack + r.b + (long)real;
    flip(text, end);
    return seen;
}

int main(void) {
    char end[1];
    locals();
    scopes();
    parameters((struct record){0}, (struct with_text){0});
    return seventh(0, 0, 0, 0, 0, end, 30, (struct record){1, 2, 3}, 10) != 42;
}
