// The parts of one directive must go together, in each kind of format.
// flags: -Wformat
// warnings
#include <monetary.h>
#include <stdio.h>
#include <time.h>

void printing(int i, unsigned u, char *s, double d, void *p) {
    printf("%--d", i); // warn: format
    printf("%+ d", i); // warn: format
    printf("%-05d", i); // warn: format
    printf("%05.2d", i); // warn: format
    printf("%#d", i); // warn: format
    printf("%+u", u); // warn: format
    printf("%0s", s); // warn: format
    printf("%.3c", i); // warn: format
    printf("%.2p", p); // warn: format
    printf("%hs", s); // warn: format
    printf("%llf", d); // warn: format
    printf("%y"); // warn: format
    printf("100%"); // warn: format
    printf("%l"); // warn: format
    printf("a\0b"); // warn: format-contains-nul
    printf(""); // warn: format-zero-length

    printf("%-+5d %#o %#08x %'u %.3s %05.2f %% %m %b", i, u, u, u, s, d, u);
    printf("%Ld %qd %zu %td %jd %hhd %lc %ls %Lg", 1LL, 1LL, sizeof i, s - s, 1L, i, L'a', L"a", 1.0L);
}

void scanning(int *i, char *s, char **allocated, float *f) {
    scanf("%0d", i); // warn: format
    scanf("%*ld"); // warn: format
    scanf("%[abc", s); // warn: format
    scanf("%md", i); // warn: format
    scanf("%5n", i); // warn: format

    scanf("%*d %3d %[]%] %[^]a] %ms %f %n", i, s, s, allocated, f, i);
}

void times(char *s, const struct tm *t) {
    strftime(s, 99, "%Q", t); // warn: format
    strftime(s, 99, "%Ea", t); // warn: format
    strftime(s, 99, "%-_d", t); // warn: format
    strftime(s, 99, "%5a", t); // warn: format

    strftime(s, 99, "%F %T %-d %^a %Ey %Od %4Y %c %% %s %z", t);
}

void money(char *s) {
    strfmon(s, 99, "%i", 1); // warn: format

    strfmon(s, 99, "%n %=*#5.2i %^-14Ln", 1.0, 1.0, 1.0L);
}
