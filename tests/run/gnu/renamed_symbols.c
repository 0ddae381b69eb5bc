// Declarations that end up with one link name reach one thing, and each keeps its own promises to itself.
#include <stdlib.h>

#pragma redefine_extname open_file open_file_v2
int open_file(void);
int open_file_v2(void) { return 2; }

#pragma redefine_extname first second
#pragma redefine_extname second third
int first(void), second(void);
int first(void) { return 10; }
int second(void) { return 20; }

int late(void);
int (*const late_pointer)(void) = late;
int call_late(void) { return late(); }
int early(void) { return 3; }
int labelled(void);
int call_labelled(void) { return labelled(); }
int labelled(void) __asm__("open_file_v2");
#pragma redefine_extname late early

__attribute__((noipa)) static int hidden(void) { return 4; }
extern int exposed(void) __asm__("hidden");

extern inline __attribute__((gnu_inline)) int either(void) { return 5; }
int real(void) __asm__("either");
int real(void) { return 5; }
int (*volatile either_pointer)(void) = either;

int counter = 1;
extern const int counter_view __attribute__((alias("counter")));

extern int opterr;
extern const int opterr_view __asm__("opterr");

extern void absent(void) __attribute__((weak));
extern void absent_too(void) __asm__("absent");

__attribute__((noipa)) static void change(void) {
    counter++;
    opterr++;
}

int main(void) {
    if (open_file() != 2 || call_labelled() != 2 || call_late() + late_pointer() != 6) abort();
    if (first() != 10 || second() != 20) abort();
    if (exposed() != 4 || hidden() != 4 || either() + either_pointer() != 10) abort();
    int before = counter_view + opterr;
    change();
    if (counter_view + opterr != before + 2 || opterr_view != opterr) abort();
    if (absent) absent_too();
}
