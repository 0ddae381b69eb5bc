// A format is held against its arguments, wherever it comes from.
// flags: -Wformat
// warnings
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((format_arg(1))) const char *translate(const char *);
__attribute__((sentinel)) char *join(const char *, ...);
typedef void logger(const char *, ...) __attribute__((format(printf, 1, 2)));
struct sink {
    logger *plain;
    void (*leveled)(int, const char *, ...) __attribute__((format(printf, 2, 3)));
};
static const char count[] = "%d";

void types(int i, long l, char *s, unsigned char *bytes, const int *fixed, uint64_t big) {
    printf("%ld", i); // warn: format
    printf("%s", (void *)s); // warn: format
    printf("%*d", l, i); // warn: format
    printf("%d %d", i); // warn: format
    printf("%d", i, i); // warn: format-extra-args
    printf("%n", fixed); // warn: format
    scanf("%d", i); // warn: format
    scanf("%s", "literal"); // warn: format
    printf("first\n"
           "%" PRIu64 "\n", i); // warn: format

    printf("%u %s %p %" PRIu64 " %.*s", i, bytes, s, big, i, s);
}

void numbered(int i, char *s) {
    printf("%1$d %d", i, i); // warn: format
    printf("%d %1$d", i); // warn: format
    printf("%2$d", i, i); // warn: format
    printf("%3$d", i); // warn: format
    printf("%1$d %1$s", i); // warn: format
    scanf("%1$d %1$d", &i); // warn: format

    printf("%2$s %1$d %2$*1$s", i, s);
}

void sources(int i, char *s, struct sink *sink) {
    printf(count, s); // warn: format
    printf(translate("%d"), s); // warn: format
    printf("%d%s" + 2, i); // warn: format
    printf(i ? "%d" : "%d.", i, i); // warn: format-extra-args
    sink->plain("%d", s); // warn: format
    (*sink->leveled)(1, "%d", s); // warn: format

    printf(i == 1 ? "one" : "%d", i);
    printf(s, i);
}

void sentinels(char **environment) {
    join("a", "b"); // warn: format
    join("a", "b", 0); // warn: format
    execl("a", "b"); // warn: format

    join("a", "b", NULL);
    execle("a", "b", (char *)0, environment);
}
