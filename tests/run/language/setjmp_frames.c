// A function that has called `setjmp` keeps its frame, and the variables that it has not changed since.
#include <setjmp.h>
#include <ucontext.h>

#define OPAQUE __attribute__((noipa))

static jmp_buf back;
static int counter;
static volatile int rounds = 3;

OPAQUE int next(void) { return ++counter; }
OPAQUE int is_first(int round) { return round == 0; }

OPAQUE int scribble_and_jump(void) {
    volatile char junk[512];
    for (int i = 0; i < 512; i++) junk[i] = 0x5a;
    if (junk[7]) longjmp(back, 1);
    return 0;
}

OPAQUE int ends_in_call(int kept) {
    if (setjmp(back)) return kept;
    return scribble_and_jump();
}

// Each later round computes `fresh` again, but leaves `kept` alone.
#define KEPT_IN_LOOP(name, type)            \
    OPAQUE type name(void) {                \
        type kept;                          \
        counter = 40;                       \
        for (int i = 0; i < rounds; i++) {  \
            type fresh = next();            \
            if (is_first(i)) {              \
                kept = fresh;               \
                if (setjmp(back)) return kept; \
            }                               \
        }                                   \
        return scribble_and_jump();         \
    }
KEPT_IN_LOOP(as_char, char)
KEPT_IN_LOOP(as_long, long)
KEPT_IN_LOOP(as_wide, __int128)
KEPT_IN_LOOP(as_double, double)
KEPT_IN_LOOP(as_extended, long double)
KEPT_IN_LOOP(as_quad, _Float128)

// The address is computed before the call, from a counter that goes on.
OPAQUE int through_counter(const int *table) {
    const int *kept;
    for (int i = 0; i < rounds; i++) {
        if (is_first(i)) {
            kept = &table[i];
            if (setjmp(back)) return *kept;
        }
    }
    return scribble_and_jump();
}

OPAQUE int with_context(void) {
    static ucontext_t context;
    static volatile int resumed;
    int kept;
    counter = 0;
    for (int i = 0; i < rounds; i++) {
        int fresh = next();
        if (is_first(i)) {
            kept = fresh;
            getcontext(&context);
            if (resumed) return kept;
        }
    }
    resumed = 1;
    return setcontext(&context);
}

int main(void) {
    if (ends_in_call(9) != 9) return 1;
    if (as_char() != 41 || as_long() != 41 || as_wide() != 41) return 2;
    if (as_double() != 41 || as_extended() != 41 || as_quad() != 41) return 3;
    if (through_counter((int[]){5, 6, 7, 8}) != 5) return 4;
    return with_context() != 1;
}
