// String functions, quiet comparisons and addresses in constant expressions.
// flags: -w
#include <assert.h>
#include <string.h>

static const char greeting[] = "good day";
static const char *word = strrchr(greeting, ' ') + 1, *end = strchr("abc", 0), *none = strpbrk("abc", "xy");
static const char *part = strstr("banana", "nan"), *after_zero = memchr("a\0b", 'b', 3);
static long numbers[] = {strlen(&"four"[1]), strlen(greeting), strspn("aabc", "ba"), strcspn("aabc", "c")};
enum {
    HIGH = __builtin_memcmp("\x80", "\x7f", 1) > 0,
    SHORT = __builtin_strncmp("ab", "abc", 9) < 0,
    SAME = __builtin_strncmp("abx", "aby", 2) == 0,
    QUIET = __builtin_isgreater(2.0f, 1) && !__builtin_islessgreater(__builtin_nan(""), 1.0),
};
_Static_assert(HIGH && SHORT && SAME && QUIET, "");

extern int elsewhere[];
_Static_assert(elsewhere && !!strlen, "");
long first[2] __attribute__((aligned(32))), second[2];
static int apart = &first[1] != &second[1];
static long low_bits = (long)&first[1] & 31;

int main(void) {
    struct { int a; long b; } local;
    enum { OFFSET = (char *)&local.b - (char *)&local };
    assert(word == greeting + 5 && !*end && !none && !strcmp(part, "nana") && *after_zero == 'b');
    assert(numbers[0] == 3 && numbers[1] == 8 && numbers[2] == 3 && numbers[3] == 3);
    assert(OFFSET == 8 && apart && low_bits == 8);
}
