// An empty argument is still an operand of ##, and the white space before it is kept.
#include <assert.h>
#include <string.h>

#define QUOTE(...) #__VA_ARGS__
#define SPELLS(text, ...) assert(strcmp(QUOTE(__VA_ARGS__), text) == 0)
#define EXPANDS(text, ...) SPELLS(text, __VA_ARGS__)

#define AT_END(x, ...) __VA_OPT__(a x) ## b
#define AT_START(x, ...) a ## __VA_OPT__(x b)
#define JOINED(x, ...) a ## __VA_OPT__(x ## b)
#define TRAILING(x) f x
#define BRACKETED(x) [x]
#define NOTHING

int main(void) {
    EXPANDS("a b", AT_END(, 1));
    EXPANDS("a xb", AT_END(x, 1));
    EXPANDS("b", AT_END(x));
    EXPANDS("a b", AT_START(, 1));
    EXPANDS("ax b", AT_START(x, 1));
    EXPANDS("ab", JOINED(, 1));
    EXPANDS("f ()", TRAILING()());
    EXPANDS("[a ]", BRACKETED(a NOTHING));
    EXPANDS("f x()", TRAILING(x)());
}
