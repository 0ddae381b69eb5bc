#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long word;

/* These are in support.c. */
void show(const char *file, int line, word value);
word hidden(word value) __attribute__((const));
void *hidden_address(void *address);
float edgy_float(word choice) __attribute__((const));
double edgy_double(word choice) __attribute__((const));
long double edgy_long_double(word choice) __attribute__((const));
__float128 edgy_float128(word choice) __attribute__((const));
word take_exceptions(void);
word catch_unwinding(word (*function)(word), word argument);
void unwind(void);

#define SHOW(value) show(__FILE__, __LINE__, value)

static inline void release(void *variable) {
    void *block;
    memcpy(&block, variable, sizeof block);
    free(block);
}

/* The builtin may not be used in the function that it returns to. */
static __attribute__((noinline, unused)) void builtin_jump(void **buffer) { __builtin_longjmp(buffer, 1); }
