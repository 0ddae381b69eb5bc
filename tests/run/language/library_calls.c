// The C library's common functions, with the results that the interpreter's model of them must share.
// flags: -fno-builtin
#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int prints(const char *expected, const char *format, ...) {
    char text[200];
    va_list list;
    va_start(list, format);
    int length = vsnprintf(text, sizeof text, format, list);
    va_end(list);
    return length == (int)strlen(expected) && strcmp(text, expected) == 0;
}

static void formats(void) {
    assert(prints("-7|  +7|7   |-007|007|", "%d|%+4d|%-4i|%04d|%.3u|%.0d", -7, 7, 7, -7, 7, 0));
    assert(prints("ff 0XFF 010 0 -1 65535", "%x %#X %#o %#o %hhd %hu", 255, 255, 8, 0, 255, -1));
    assert(prints("-9223372036854775808 18446744073709551615", "%ld %zu", INT64_MIN, SIZE_MAX));
    assert(prints("a|   bc|d  |%", "%c|%*.*s|%*s|%%", 'a', 5, 2, "bcd", -3, "d"));
    assert(prints("2.500000 -0002.2 2 1.23e+04", "%f %07.1f %.0f %.2e", 2.5, -2.25, 2.5, 12345.0));
    assert(prints("0.0001 1e-05 100000 1e+06 0 -inf 1.5", "%g %g %g %g %g %g %Lg", 1e-4, 1e-5, 1e5, 1e6, 0.0, -HUGE_VAL, 1.5L));
    assert(prints("1 2 3 4 5 6 7 8 9 10", "%g %g %g %g %g %g %g %g %g %d", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10));

    char text[4];
    assert(snprintf(text, sizeof text, "%d", 123456) == 6 && strcmp(text, "123") == 0);
    assert(sprintf(text, "%s", "ab") == 2 && text[2] == 0);
}

static void strings(void) {
    char text[12];
    assert(stpcpy(text, "ab") == text + 2 && strcat(text, "ca") == text && strncat(text, "xyz", 2) == text);
    assert(strcmp(text, "abcaxy") == 0 && strcmp(text, "b") < 0 && strncmp(text, "abd", 2) == 0);
    assert(strchr(text, 'a') == text && strrchr(text, 'a') == text + 3 && strchr(text, 0) == text + 6);
    assert(strstr(text, "ax") == text + 3 && !strstr(text, "yz") && strpbrk(text, "xc") == text + 2);
    assert(strspn(text, "ba") == 2 && strcspn(text, "y") == 5 && strnlen(text, 4) == 4 && !memchr(text, 'x', 4));
    assert(memmove(text + 1, text, 3) == text + 1 && memcmp(text, "aabcx", 5) == 0 && memcmp("\xff", "a", 1) > 0);
    assert(strncpy(text, "q", 3) == text && memcmp(text, "q\0\0c", 4) == 0);
    assert(atoi(" -42x") == -42 && labs(-5) == 5);
}

static int by_tens(const void *one, const void *other) { return *(const int *)one / 10 - *(const int *)other / 10; }

static void blocks(void) {
    int *numbers = calloc(2, sizeof *numbers);
    assert(numbers[1] == 0);
    numbers[0] = 31;
    numbers = realloc(numbers, 4 * sizeof *numbers);
    numbers[2] = 45;
    numbers[3] = 12;
    qsort(numbers, 4, sizeof *numbers, by_tens);
    assert(numbers[0] == 0 && numbers[1] == 12 && numbers[2] == 31 && numbers[3] == 45);
    free(numbers);

    void *aligned = aligned_alloc(256, 256);
    char *copy = strndup("abc", 2);
    assert((uintptr_t)aligned % 256 == 0 && strcmp(copy, "ab") == 0);
    free(aligned);
    free(copy);
}

static int stage;
__attribute__((constructor)) static void first(void) { stage = 1; }
static void at_exit(void) { stage++; }
__attribute__((destructor)) static void last(void) { _Exit(stage != 2); }

int main(void) {
    formats();
    strings();
    blocks();
    assert(floor(-1.5) == -2 && round(2.5) == 3 && rint(2.5) == 2 && sqrtf(6.25f) == 2.5f && fmin(NAN, 1) == 1);
    atexit(at_exit);
    exit(1);
}
