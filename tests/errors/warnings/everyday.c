// flags: -Wall -Wextra -Wformat-security
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum colour { red, green, blue };
int checked(void) __attribute__((warn_unused_result));

static int lonely; // warning: 'lonely' defined but not used
static void forgotten(void) {} // warning: 'forgotten' defined but not used
static inline void spare(void) {}

int unused(int ignored, int excused) { // warning: unused parameter 'ignored'
    int idle; // warning: unused variable 'idle'
    int written, chained, read; // warning: variable 'written' set but not used
    written = chained = read = 1;
    (void)excused;
    read == 1; // warning: statement with no effect
    (void)checked(); // warning: ignoring return value of 'checked'
    return ({ read; });
}

int operators(int a, int b, unsigned c) {
    if (a = b) return 1; // warning: assignment used as truth value
    if ((a = b) || (a && b)) return 2;
    if (a || b && c) return 3; // warning: '&&' within '||'
    if (a & b == 1) return 4; // warning: comparison in operand of '&'
    if (a < c) return 5; // warning: different signedness
    if ((a & 1) < c || c < 3 || a == 3u) return 6;
    return a << b + 1; // warning: '+' inside '<<'
}

void formats(char *text, long n) {
    printf("%d\n", n); // warning: format '%d' expects argument of type 'int'
    printf("%s %s\n", text); // warning: expects a matching 'char *' argument
    printf("%%\n", n); // warning: too many arguments for format
    printf(text); // warning: format not a string literal
    printf("%-*s %lx %p %zu\n", 3, text, n, text, sizeof n);
    sscanf(text, "%*d %[^]%] %d", text, &n); // warning: expects argument of type 'int *'
}

int partial(enum colour colour) {
    assert(colour != blue);
    switch (colour) { // warning: enumeration value 'blue' not handled
    case red:
        puts("red") // warning: this statement may fall through
            ;
    case green:
        return 1;
    }
} // warning: control reaches end of non-void function

int total(int n) {
    switch (n) {
    case 0:
        puts("zero");
        /* fall through */
    case 1:
        puts("one");
        __attribute__((fallthrough));
    case 2:
        return 2;
    case 3:
        for (;;) puts("for ever");
    default:
        do { abort(); } while (0);
    }
}
