// A promise made by one declaration of a link name does not hold for calls through another.
#include <error.h>
#include <stdlib.h>

_Noreturn void leave(int) __asm__("report");
void report(int);

int steady(void) __asm__("rand") __attribute__((const));

static int reports;
volatile int zero;

__attribute__((noipa)) void report(int is_fatal) {
    if (is_fatal) exit(reports != 1);
    reports++;
}

int main(void) {
    // glibc declares `error` twice, once as noreturn for a status other than zero.
    error(0, 0, "a note");
    if (zero) return steady();
    if (rand() == rand()) return 2;
    report(zero);
    leave(1);
}
