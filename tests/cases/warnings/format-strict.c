// The format warnings that -Wall leaves off.
// flags: -Wformat=2 -Wformat-signedness -Wmissing-format-attribute -pedantic
// warnings
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

const char *lookup(int);

void calls(int i, unsigned u, unsigned char small, char *s, const struct tm *t) {
    printf(s); // warn: format-security
    printf(lookup(i)); // warn: format-security
    printf(s, i); // warn: format-nonliteral
    strftime(s, 99, "%y", t); // warn: format-y2k
    printf("%u", i); // warn: format
    printf("%d", u); // warn: format
    printf("%m"); // warn: format
    printf("%'d", i); // warn: format

    printf("%u %d %x %zu", small, small, u, sizeof u);
    strftime(s, 99, "%Y", t);
}

void undeclared(const char *format, va_list list) {
    vprintf(format, list); // warn: suggest-attribute=format
}

__attribute__((format(printf, 1, 0))) void declared(const char *format, va_list list) {
    vprintf(format, list);
}
