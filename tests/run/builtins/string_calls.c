// A call that the optimizer simplifies gives the result, and leaves the bytes, that the library does.

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char simplified[24], called[24];
static volatile int zero, one = 1;

// The function through a pointer that the optimizer cannot follow.
#define LIBRARY(function) ({ __typeof__(function) *volatile hidden = function; hidden; })

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), abort()))
#define SIGN(number) ({ int n = (number); (n > 0) - (n < 0); })

#define SAME(function, first, ...) \
    do { \
        const char *text = first; \
        CHECK(function(text, ##__VA_ARGS__) == LIBRARY(function)(text, ##__VA_ARGS__)); \
    } while (0)
#define ORDERS(function, ...) CHECK(SIGN(function(__VA_ARGS__)) == SIGN(LIBRARY(function)(__VA_ARGS__)))

__attribute__((noinline)) static void reset(void) {
    memset(simplified, '#', sizeof simplified);
    simplified[2] = 0;
    memcpy(called, simplified, sizeof called);
}

#define WRITES(function, ...) \
    do { \
        reset(); \
        CHECK(function(simplified, __VA_ARGS__) - simplified == LIBRARY(function)(called, __VA_ARGS__) - called); \
        CHECK(!memcmp(simplified, called, sizeof called)); \
    } while (0)
#define PRINTS(function, ...) \
    do { \
        reset(); \
        CHECK(function(simplified, __VA_ARGS__) == LIBRARY(function)(called, __VA_ARGS__)); \
        CHECK(!memcmp(simplified, called, sizeof called)); \
    } while (0)

static void constants(void) {
    SAME(strlen, one ? "ab" : "cd");
    SAME(strlen, one ? "ab" : "c");
    SAME(strlen, &"abcd"[one] + 2);
    SAME(strlen, &"a\0cde"[one + 1]);
    SAME(strnlen, "abcd", one);
    SAME(strnlen, &"abcd"[one], 9);
    SAME(memchr, "a\0b", 'b', 3);
    SAME(memchr, "a\0b", 'b', 2);
    SAME(strchr, "abab", 'b' + 256);
    SAME(strchr, "a\xe9", (signed char)0xe9);
    SAME(strrchr, "abab", 'a');
    SAME(strrchr, "abab", 0);
    SAME(strstr, "aab", "ab");
    SAME(strstr, "a", "ab");
    SAME(strpbrk, "abc", "cb");
    SAME(strspn, "abc", "ba");
    SAME(strcspn, "abc", "xc");
}

__attribute__((noipa)) static void unknown(const char *s, const char *t) {
    CHECK(!strlen(s) == !LIBRARY(strlen)(s));
    SAME(strchr, s, 0);
    SAME(strrchr, s, 0);
    SAME(strstr, s, "");
    SAME(strstr, s, "\xe9");
    SAME(strpbrk, s, "");
    SAME(strpbrk, s, "b");
    SAME(strspn, s, "");
    SAME(strcspn, s, "");
    SAME(strcspn, "", s);
    ORDERS(strcmp, s, "");
    ORDERS(strcmp, "", s);
    ORDERS(strncmp, s, t, 1);
    ORDERS(strncmp, s, "", zero);
    ORDERS(strncmp, "", s, 5);
    ORDERS(memcmp, s, t, 1);
}

static void writing(void) {
    WRITES(strcpy, one ? "abc" : "def");
    WRITES(stpcpy, "abc");
    WRITES(stpcpy, "");
    WRITES(strncpy, "abc", 0);
    WRITES(strncpy, "abc", 3);
    WRITES(strncpy, "ab\0cdef", 7);
    WRITES(stpncpy, "abc", 2);
    WRITES(stpncpy, "abc", 4);
    WRITES(stpncpy, "abc", 20);
    WRITES(strcat, "abc");
    WRITES(strncat, "abc", 0);
    WRITES(strncat, "abc", 2);
    WRITES(strncat, one ? "abc" : "d", 3);
    PRINTS(sprintf, "abc");
    PRINTS(sprintf, "5%%");
    PRINTS(sprintf, "%s", "%d");
    PRINTS(snprintf, 4, "abc");
    PRINTS(snprintf, 3, "%s", "abc");
}

int main(void) {
    constants();
    const char *strings[] = {"", "ab", "\xe9z"};
    for (int i = 0; i < 9; i++)
        unknown(strings[i / 3], strings[i % 3]);
    writing();

    CHECK(__builtin___snprintf_chk(simplified, 24, 0, 24, "%d %s %d", one, "and", 2) == 7);
    CHECK(!strcmp(simplified, "1 and 2"));
    CHECK(__builtin___mempcpy_chk(simplified, "xyz", one ? 2 : 3, 24) == simplified + 2);
    CHECK(__builtin___memset_chk(simplified + 2, '-' + 256, one ? 3 : 4, 22) == simplified + 2);
    CHECK(!strcmp(simplified, "xy--- 2"));
}
