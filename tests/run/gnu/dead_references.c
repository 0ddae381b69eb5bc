// What only dead code refers to need not exist, at any level, where GCC finds the code dead without optimizing.
#include <stdlib.h>
#include <string.h>

int absent(void);
extern int absent_variable;
__attribute__((visibility("hidden"))) int absent_hidden(void);

static inline int inner(void) {
    static int (*const table[])(void) = {absent, absent_hidden};
    return table[absent_variable]();
}
static inline int outer(void) { return inner() + outer(); }
static inline int present(void) { return 1; }

enum { NO_BITS = 0 };
int number = 5, calls;
unsigned size;
unsigned char byte;
_Bool flag = 1;
struct { unsigned three : 3; } fields;

static int counted(void) { return ++calls; }

static void conditions(void) {
    if (0) outer();
    if (number & NO_BITS) outer();
    if (counted() * 0) outer();
    if (counted(), 0) outer();
    if (counted() && 0) outer();
    if (size < 0 || byte > 255 || byte == -1 || fields.three == 8) outer();
    if ((number & 1) == 2 || !(number | 1) || number % 1 || (number & ~number)) outer();
    if (number != number || number - number || number + 1 == number) outer();
    if ((number ? 1 : 2) == 3 || ((size < 0 ? 1 : 0) + 1) == 2) outer();
    if (!&number || !outer) outer();
    if (flag > 1 || flag == 2 || 1 < flag || (int){0} || (_Bool){NO_BITS}) outer();
    if (number + 1 < number || number - 1 >= number || abs(number) < 0) outer();
    if (size - 1 < size || number + 1 <= number - 1 || abs(number) <= 0) abort();
    int local;
    if (&local == &number) outer();
    if (flag < 1 || flag >= 2 || !(flag <= 1) || (int){number} != 5) abort();
    if (strcmp("one", "one") || strlen("four") != 4) outer();
#ifndef __OPTIMIZE__
    if (__builtin_constant_p(calls) && calls < 0) outer();
#endif
    number += absent_variable & 0;
    switch (byte) {
    case 300: outer();
    case 0: number++;
    }
    while (size >= 0) return;
    outer();
}

typedef void (*fatal)(void) __attribute__((noreturn));
void (*stop)(void) __attribute__((noreturn));
struct handlers { fatal first; void (*second)(void) __attribute__((noreturn)); };

void through_pointers(struct handlers *handlers, fatal given) {
    switch (number) {
    case 1: stop(); outer();
    case 2: (*given)(); outer();
    case 3: handlers->first(); outer();
    case 4: handlers->second(); outer();
    }
}

static void returns(void) {}

int main(void) {
    void (*plain)(void) = returns;
    __auto_type either = number == 0 ? stop : plain;
    either();
    (number == 0 ? stop : plain)();
    conditions();
    if (byte < 255) exit(calls != 3 || number != 6 || !present());
    goto end;
unused:
    outer();
    goto unused;
end:
    abort();
    return outer();
}
