// flags: -Wall -Wextra -Wformat-security -Werror=return-type
#include <stdarg.h>
#include <stdio.h>

int next(void);
static const int spare = 3; // warning: 'spare' defined but not used

void unused(int *p, int n) {
    typedef int idle; // warning: typedef 'idle' locally defined but not used
    int cells[2]; // warning: variable 'cells' set but not used
    cells[0] = 1;
    *p++; // warning: value computed is not used
    next() + 1; // warning: value computed is not used
    n == 1, next(); // warning: left-hand operand of comma expression has no effect
}

int no_value(int n) {
    if (n) return; // error: 'return' with no value
    return 1;
}

int operators(int a, int b, unsigned c) {
    if (a) // warning: ambiguous 'else'
        if (b) return 1;
        else return 2;
    if (!a & b) return 3; // warning: around operand of '!'
    if (!a == b) return 4; // warning: only applied to the left hand side
    if (a < b == 1) return 5; // warning: comparison in operand of '=='
    if (a * 2 < c + 1) return 6; // warning: different signedness
    if (c == -1) return 7; // warning: different signedness
    return b ? a : c; // warning: changes signedness
}

void formats(char *text, int n, va_list list) {
    printf("%y", n); // warning: unknown conversion type character 'y'
    vprintf("100%", list); // warning: spurious trailing '%' in format
    printf(""); // warning: zero-length printf format string
    printf("%2$d %1$d", text, n); // warning: argument 2 has type 'char *'
    printf(n ? "%d" : "%s", n); // warning: format '%s' expects
    printf(text + 1); // warning: format not a string literal
}

void falls(int n) {
    switch (n) {
    case 0:
        if (next()) break; // warning: this statement may f
    case 1:
        next(); // warning: this statement may f
    case 2: {
        next();
    }
    }
}
