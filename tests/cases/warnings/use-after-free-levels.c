// Level 3 of one warning takes in tests for equality, and level 1 of the other leaves out what is conditional.
// flags: -Wuse-after-free=3 -Wdangling-pointer=1
// warnings
#include <stdlib.h>

void use(void *);

int compared(char *p, char *q) { free(p); return p == q; } // warn: use-after-free

void conditional(int c, char *p) {
    if (c) {
        char inner[8];
        p = inner;
    }
    use(p);
}
