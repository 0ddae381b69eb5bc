#include <assert.h>
#include <string.h>

static int order;
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }

static int original(void) { return 7; }
int other_name(void) __attribute__((alias("original")));
int variable = 1;
extern int same_variable __attribute__((alias("variable")));

extern int missing(void) __attribute__((weak));
static int missing_reference(void) __attribute__((weakref("missing_target")));

static int (*resolve(void))(void) { return original; }
int resolved(void) __attribute__((ifunc("resolve")));

size_t renamed(const char *) __asm__("strlen");

__attribute__((section("entries"), used)) static const int entry_a = 10;
__attribute__((section("entries"), used)) static const int entry_b = 20;
extern const int __start_entries[], __stop_entries[];

/* A wrapper that calls the function whose name it has. */
int real_atoi(const char *) __asm__("atoi");
extern inline __attribute__((gnu_inline, always_inline)) int atoi(const char *text) { return real_atoi(text) + 1; }

int main(void) {
    assert(order == 123 && other_name() == 7 && resolved() == 7 && renamed("abc") == 3);
    assert(same_variable == 1 && !missing && !missing_reference && atoi("4") == 5);
    int sum = 0;
    for (const int *entry = __start_entries; entry != __stop_entries; entry++) sum += *entry;
    assert(sum == 30);
}
