// A handler finds every kind of value as it was at the call that unwound, and inlined cleanups run in order.
// flags: -fexceptions -pthread
#include <alloca.h>
#include <pthread.h>

#define OPAQUE __attribute__((noipa))
#define CLEANUP(function) __attribute__((cleanup(function)))

static int countdown;
static double total;

static void add(long *number) { total = total * 3 + *number; }
static void add_real(double *number) { total = total * 3 + *number; }
static void add_extended(long double *number) { total = total * 3 + *number; }
static void add_first(char **text) { total = total * 3 + **text; }

OPAQUE static long step(long number) {
    if (countdown-- == 0) pthread_exit(0);
    return number + 1;
}

struct __attribute__((aligned(64))) Block { long words[40]; };
OPAQUE static long double extended_step(long double number) { return step(number); }
OPAQUE static long crowded_step(long a, long b, long c, long d, long e, long f, long g, struct Block block) {
    return step(a + b + c + d + e + f + g + block.words[39]);
}
OPAQUE __attribute__((ms_abi)) static long foreign_step(long number) { return step(number); }

// More variables change in the loop than there are registers that a call keeps.
static void *crowd(void *start) {
    CLEANUP(add) long a = (long)start, b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7;
    CLEANUP(add_real) double real = a;
    for (;;) {
        a = step(h), b += a, c ^= b, real += 0.5;
        d = foreign_step(c), e += d, f -= e, g += 2, h++;
    }
}

static void *extended(void *start) {
    CLEANUP(add_extended) long double number = (long)start;
    for (;;) number += extended_step(number);
}

static void *moving_stack(void *start) {
    CLEANUP(add_first) char *text = "a";
    CLEANUP(add) long sum = 0;
    struct Block block = {.words[39] = 2};
    for (long length = (long)start;; length++) {
        text = alloca(length);
        *text = length;
        sum += crowded_step(1, 2, 3, 4, 5, 6, length, block);
    }
}

static inline long innermost(long number) {
    CLEANUP(add) long held = number;
    return held = step(held);
}

static inline long between(long number) { return step(innermost(number)); }

static void *nested(void *start) {
    CLEANUP(add) long held = (long)start;
    for (;;) held += between(held);
}

// The frame is built only past the early return.
OPAQUE static long early(long number) {
    if (number < 3) return number;
    CLEANUP(add) long held = number;
    return step(held);
}

static void *wrapped(void *start) {
    for (long number = (long)start;; number++) early(number);
}

static int differs(void *(*body)(void *), int steps, double expected) {
    pthread_t thread;
    countdown = steps;
    total = 0;
    return pthread_create(&thread, 0, body, (void *)1) || pthread_join(thread, 0) || total != expected;
}

int main(void) {
    if (differs(crowd, 0, 31165) || differs(crowd, 5, 38685.5)) return 1;
    if (differs(extended, 3, 15)) return 2;
    if (differs(moving_stack, 2, 156)) return 3;
    if (differs(nested, 2, 34) || differs(nested, 3, 37)) return 4;
    return differs(wrapped, 1, 13);
}
