#include <string.h>

char *volatile nothing;
volatile long sink;
char buffer[8];

__attribute__((nonnull(2))) static int second(char *may_be_null, char *text) { return text != may_be_null; }
__attribute__((nonnull)) static int both(char *left, int number, char *right) { return number + (left == right); }

__attribute__((returns_nonnull)) static char *same(char *text) {
    return text; // report: null pointer returned from function declared to never return null
}

__attribute__((no_sanitize("shift"))) static int shifted(int count) { return 1 << count; }
__attribute__((no_sanitize_undefined)) static int doubled(int number) { return number + number; }

__attribute__((no_sanitize("null", "alignment"))) static int partly(int *item, int number) {
    return *item + number; // report: signed integer overflow
}

int main(void) {
    sink = second(nothing, buffer);
    sink = second(buffer, nothing); // report: null pointer passed as argument 2, which is declared to never be null
    sink = both(buffer, 0, nothing); // report: argument 3
    memcpy(buffer, nothing, sink & 0); // report: argument 2
    __builtin_memset(nothing, 0, sink & 0); // report: argument 1

    // The promise of `same` must not remove this check.
    sink = second(buffer, same(nothing)); // report: argument 2

    sink = shifted(40 + (sink & 0)) + (long)doubled(0x7fffffff + (sink & 0));
    memset(buffer, 1, sizeof buffer);
    sink = partly((int *)(buffer + 1), 0x7fffffff);
}
