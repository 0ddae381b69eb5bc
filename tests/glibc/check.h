/* Each program here prints what its calls give. command/glibc-wrappers.sh compares that with GCC's build. */
#include <stdio.h>

#define OPAQUE __attribute__((noipa, unused))

static OPAQUE long hidden(long value) { return value; }
static OPAQUE void *hidden_address(void *address) { return address; }
static OPAQUE void show(const char *text, long value) { printf("%s: %ld\n", text, value); }

#define SHOW(...) show(#__VA_ARGS__, (long)(__VA_ARGS__))

/* Headers often treat constants apart, so the expression is tried with `x` as a constant and as a variable. */
#define BOTH_WAYS(value, ...)                       \
    do {                                            \
        {                                           \
            enum { x = (value) };                   \
            show(#__VA_ARGS__, (long)(__VA_ARGS__)); \
        }                                           \
        int x = hidden(value);                      \
        show(#__VA_ARGS__, (long)(__VA_ARGS__));    \
    } while (0)
