# A link with -flto must choose the definitions that a plain link does.

ours() { name=$1; shift; cat >"$name.c"; weft -O2 -flto -fcommon -fPIC -c "$name.c" "$@"; }
foreign() { cat >"$1.c"; weft -O2 -fcommon -fPIC -c "$1.c"; }
# gives TEXT INPUT...
gives() {
    text=$1; shift
    for mode in -fno-lto -flto; do
        quiet weft $mode "$@" -o program
        prints "$text" env LD_LIBRARY_PATH=. ./program
    done
}
echo 'int printf(const char *, ...), answer(void); int main(void) { printf("%d", answer()); }' | ours main

# The largest common symbol wins, wherever it is; so does a common one over a weak one, and a strong one over both.
echo 'int table[1], next[1];' | foreign small
echo 'int table[1000], next[1000]; int answer(void) { for (int i = 0; i < 1000; i++) ((volatile int *)table)[i] = 1;
    return *(volatile int *)next; }' | ours large
gives 0 small.o main.o large.o
nm -S program >sizes
has '0fa0 B table' sizes
echo '__attribute__((weak)) int count = 5;' | foreign weak_count
echo 'int count; int answer(void) { return count; }' | ours common_count
gives 0 weak_count.o main.o common_count.o
echo 'int count = 7;' | foreign strong_count
gives 7 main.o common_count.o strong_count.o
echo 'int count;' | foreign foreign_common
echo '__attribute__((weak)) int count = 5; int answer(void) { return count; }' | ours own_weak
gives 0 main.o own_weak.o foreign_common.o

# Of weak definitions the first wins, also when a foreign one lies between two of ours.
echo '__attribute__((weak)) int answer(void) { return 1; }' | ours first
echo '__attribute__((weak)) int answer(void) { return 2; }' | foreign second
echo '__attribute__((weak)) int answer(void) { return 3; }' | ours third
gives 1 main.o first.o second.o third.o
gives 2 main.o second.o third.o first.o

# A weak reference draws in no member, and is null.
echo '__attribute__((weak)) int optional(void); int answer(void) { return optional ? optional() : -1; }' | ours asks
echo 'int optional(void) { return 4; }' | ours optional
ar rcs liboptional.a optional.o
gives -1 main.o asks.o liboptional.a
gives 4 main.o asks.o optional.o
gives 4 main.o asks.o -Wl,--whole-archive liboptional.a -Wl,--no-whole-archive

# A library's function may be interposed, and a library may call back into the program.
echo 'int hook(void) { return 1; } int callback(void); int answer(void) { return hook() + callback(); }' | ours library
weft -flto -shared library.o -o libanswer.so
echo 'int hook(void) { return 10; } int callback(void) { return 20; }' | ours hooks
gives 30 main.o hooks.o -L. -lanswer

# Static namesakes, aliases, threads' variables and constructors keep their meaning.
echo 'static int n = 1; __thread int t = 3; int order; int real(void) { return n; }
    int other(void) __attribute__((alias("real")));
    __attribute__((constructor)) static void start(void) { order = order * 10 + 1; }' | ours one
echo 'static int n = 2; extern __thread int t; extern int order; int other(void);
    __attribute__((constructor)) static void start(void) { order = order * 10 + 2; }
    int answer(void) { return order * 1000 + other() * 100 + n++ * 10 + t; }' | ours two
gives 12123 main.o one.o two.o
gives 12123 main.o one.o two.o -static

# A declaration may disagree with its definition, and assembly may name a static.
echo 'long wide(long x, long y) { return x + 1; }' | ours wide
echo 'int wide(); __attribute__((used)) static int hidden = 40;
    int answer(void) { int x; __asm__("movl hidden(%%rip), %0" : "=r"(x)); return wide(1L) + x; }' | ours narrow
echo '__attribute__((used)) static int hidden = 50; int *leak(void) { return &hidden; }' | ours rival
gives 42 main.o wide.o narrow.o
gives 42 main.o rival.o wide.o narrow.o

echo 'int far = 6;' | ours far
echo 'int answer(void) { int x; __asm__("movl far(%%rip), %0" : "=r"(x)); return x; }' | ours by_name
gives 6 main.o far.o by_name.o

# Two strong definitions are an error either way.
echo 'int answer(void) { return 0; }' | ours again
refuses 'multiple definition' weft -flto main.o narrow.o wide.o again.o -o program

# One unit's promise about a function is not applied to another unit's calls.
echo '_Noreturn void leave(int) __asm__("report"); void finish(void) { leave(1); }' >promises.c
cat >promises-not.c <<'END'
#include <stdlib.h>
void finish(void);
__attribute__((noinline)) void report(int is_fatal) { if (is_fatal) exit(0); }
volatile int zero;
int main(void) { report(zero); finish(); return 1; }
END
weft -O2 -flto promises.c promises-not.c -o promises
./promises
