// Several weak references may share a target, whether it is elsewhere, absent, or defined later in the file.
#include <assert.h>

#define REFER(name, target) static int name(int) __attribute__((weakref(#target)))
REFER(first, abs);
REFER(second, abs);
REFER(absent, nowhere);
REFER(absent_too, nowhere);
REFER(to_global, global);
REFER(to_local, local);
REFER(to_alias, alias);
static int count __attribute__((weakref("counter")));
static int no_count __attribute__((weakref("no_counter")));

int main(void) {
    assert(first(-1) == 1 && second(-2) == 2 && !absent && !absent_too);
    assert(to_global(1) == 2 && to_local(1) == 3 && to_alias(2) == 3 && count == 7 && !&no_count);
}

int global(int x) { return x + 1; }
static int local(int x) { return x + 2; }
int alias(int) __attribute__((alias("global")));
int counter = 7;
