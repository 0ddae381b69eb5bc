// Every kind of place that a function or a variable can have in an object file.
// flags: -fcommon

int tentative;
static char sparse[1 << 20] = {[3] = 1, [(1 << 20) - 1] = 2};
static const char *const relocated[] = {"shared text", "other\0text", "shared text" + 7};
static _Thread_local int zero_per_thread, one_per_thread = 1;
__attribute__((visibility("hidden"), aligned(256))) int aligned_far = 5;
__attribute__((visibility("protected"))) const long read_only = 6;
int spaced __asm__("a name with spaces") = 7;

__attribute__((section("listed"), used)) static const int constant_entry = 20;
__attribute__((section("listed"), used)) static const int second_entry = 22;
extern const int __start_listed[], __stop_listed[];

extern void absent(void) __attribute__((weak));
extern void never_named(void) __attribute__((visibility("hidden")));

__attribute__((weak)) int replaceable(void) { return 8; }
int other_name(void) __attribute__((alias("replaceable")));
extern int same_variable __attribute__((alias("aligned_far")));

static int chosen(void) { return 9; }
static int (*choose(void))(void) { return chosen; }
static int indirect(void) __attribute__((ifunc("choose")));

__attribute__((cold, noinline)) static int seldom(int x) { return x + 1; }
__attribute__((section(".text.apart"), noinline)) static int apart(int x) { return seldom(x); }

static int order;
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(2000))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(300))) static void first(void) { order = order * 10 + 1; }

__attribute__((noinline)) static int by_distance(int which) {
    static const short distances[] = {&&near - &&near, &&far - &&near};
    goto *(&&near + distances[which]);
near:
    return 10;
far:
    return 11;
}

int main(void) {
    volatile int one = 1;
    if (tentative || sparse[one + 2] != 1 || sparse[one] || sparse[sizeof sparse - one] != 2) return 1;
    if (relocated[one][6] != 't' || relocated[one + 1][0] != 't') return 2;
    if ((zero_per_thread += one) != (one_per_thread *= one)) return 3;
    if ((unsigned long)&aligned_far % 256 || same_variable + read_only + spaced != 18) return 4;
    if (__stop_listed - __start_listed != 2 || __start_listed[0] + __start_listed[1] != 42) return 5;
    if (absent || other_name() != 8 || indirect() != 9 || apart(one) != 2) return 6;
    return order != 123 || by_distance(one - 1) != 10 || by_distance(one) != 11;
}
