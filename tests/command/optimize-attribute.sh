# The attribute and the pragma `optimize` do for one function what the flags do for a unit.
body() { sed -n "/^$1:/,/\.size/p" "$2" >body; [ -s body ] || die "no function $1 in $2"; }

cat >probe.c <<'END'
#include <math.h>
#include <string.h>
void use(void *);
int other(int);
#ifdef PRAGMA
#define STRING(x) #x
#define OPTIMIZE(x) _Pragma(STRING(GCC optimize(x)))
OPTIMIZE(PRAGMA)
#endif
int grows(int x) { return x + 1 > x; }
int sum(int a, int b) { return a + b; }
int pun(int *i, float *f) { *i = 1; *f = 0; return *i; }
int get(int *p) { int x = *p; return p ? x : 12345; }
void unused_load(int *p) { int x = *p; (void)x; }
void fill(char *p, unsigned long n) { while (n--) *p++ = 0; }
void copy(char *to, char *from) { memcpy(to, from, 4); }
double third(void) { return 1.0 / 3.0; }
double root(double x) { return sqrt(x); }
void scale(double *restrict to, double x, double y, int n) { for (int i = 0; i < n; i++) if (to[i] > 0) to[i] = x / y; }
double guarded(double x, int c) { return c ? x * 3 : x; }
int ordered(double x, double y, int c) { return c && x < y; }
int last(int x) { return other(x); }
void buffer(void) { char b[9000]; use(b); }
void scopes(void) { { char a[200]; use(a); } { char b[200]; use(b); } }
__attribute__((stack_protect)) void marked(void) { int x; use(&x); }
void cleaned(void) { __attribute__((cleanup(use))) int x; other(0); }
struct device { volatile unsigned low : 8, high : 24; };
unsigned low(struct device *d) { return d->low; }
int choose(int x) {
    switch (x) {
    case 0: return other(3) + 1; case 1: return other(8) + 2; case 2: return other(1) + 3; case 3: return other(9) + 4;
    case 4: return other(7) + 5; case 5: return other(2) + 6; case 6: return other(5) + 7; default: return 0;
    }
}
END
code() { weft -O2 -S probe.c -o - "$@" | grep -v 'align' || die "no code"; }
code >plain.s
for flag in -O0 -O1 -Os -fwrapv -ftrapv -fno-strict-overflow -fno-strict-aliasing -fno-delete-null-pointer-checks \
    -fno-tree-loop-distribute-patterns -frounding-math -fno-math-errno -ffast-math \
    -fno-trapping-math -funsafe-math-optimizations -fexceptions -fnon-call-exceptions -fno-plt -fno-jump-tables \
    -fno-optimize-sibling-calls -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -fstack-protector \
    -fstack-protector-strong -fstack-protector-all -fstack-protector-explicit -fstack-clash-protection \
    -ftrivial-auto-var-init=zero -fstack-reuse=none -fstrict-volatile-bitfields; do
    code $flag >by-flag.s
    code -DPRAGMA="\"$flag\"" >by-pragma.s
    ! cmp -s plain.s by-flag.s || die "$flag changes nothing"
    cmp by-flag.s by-pragma.s || die "$flag means something else in a pragma"
done
for flag in -fno-builtin -fno-builtin-memcpy; do
    code $flag >by-flag.s
    ! cmp -s plain.s by-flag.s || die "$flag changes nothing"
    refuses "bad option '$flag'" weft -c probe.c -Werror -DPRAGMA="\"$flag\""
done
code -fno-asynchronous-unwind-tables -DPRAGMA='"-funwind-tables"' | cmp plain.s -
weft -O2 -S probe.c -DPRAGMA='"-falign-functions=128"' -o - | grep -q 'p2align.7, '
weft -O1 -S probe.c -DPRAGMA='"-falign-functions"' -o - | grep -q 'p2align.4, '

echo '__attribute__((optimize("-fno-toplevel-reorder"))) static void unused(void) {}' >in.c
weft -O2 -S in.c
has unused: in.s

# Each spelling, and how far a pragma reaches.
cat >in.c <<'END'
#define GROWS (int x) { return x + 1 > x; }
__attribute__((optimize(0))) int number GROWS
__attribute__((optimize("-O2", "unroll-loops,wrapv"))) int list GROWS
__attribute__((optimize("wrapv"))) int declared(int);
int declared GROWS
#pragma GCC push_options
#pragma GCC optimize "wrapv"
int pushed GROWS
__attribute__((optimize("no-wrapv"))) int overruled GROWS
__attribute__((optimize("O3"))) int both GROWS
#pragma GCC pop_options
int popped GROWS
#pragma GCC optimize("wrapv")
#pragma GCC reset_options
int reset GROWS
END
quiet weft -O2 -S in.c
for name in number list declared pushed both; do body $name in.s; has cmp body; done
for name in overruled popped reset; do body $name in.s; lacks cmp body; done

# At O0 a dead store stays, and only `always_inline` crosses the boundary, also in a link.
cat >wipe.c <<'END'
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
char *volatile where;
__attribute__((noipa)) void derive(char *key) { memset(key, 'K', 256); where = key; }
static int small(int x) { return x + 1; }
static inline __attribute__((always_inline)) int forced(int x) { return x + 2; }
__attribute__((optimize("O0"))) static int work(int flags) {
    char key[256];
    int file = open("/dev/null", O_RDONLY), again = open("/dev/null", flags);
    int count = read(file, key, sizeof key) + read(again, key, 1);
    derive(key);
    count += small(1) + forced(1);
    memset(key, 0, sizeof key);
    return count;
}
int main(void) { return work(O_RDONLY) != 5 || *(volatile char *)where == 'K'; }
END
for flags in -O2 "-O2 -D_FORTIFY_SOURCE=2 -g" "-O2 -flto -D_FORTIFY_SOURCE=2"; do
    quiet weft $flags --verify-each wipe.c -o wipe
    ./wipe
    nm wipe >names
    has " work" names
    has " small" names
    lacks " forced" names
done

# A function keeps its meaning when its caller is in another unit, and has its level in an unoptimized one.
echo '__attribute__((optimize("wrapv"))) int grows(int x) { return x + 1 > x; }' >a.c
echo 'int grows(int); volatile int top = __INT_MAX__; int main(void) { return grows(top); }' >b.c
weft -O2 -flto a.c b.c && ./a.out
cat >in.c <<'END'
int other(int);
static int small(int x) { return x + 1; }
__attribute__((optimize("O2"))) int fast(int x) { return other(x); }
int slow(int x) { return other(x); }
__attribute__((optimize("no-inline"))) int apart(int x) { return small(x); }
END
weft -O0 -S in.c
body fast in.s; has jmp body
body slow in.s; has call body
weft -O2 -S in.c
body apart in.s; has small body

echo '__attribute__((optimize(FLAG))) void f(void) {}' >in.c
for flag in bogus -Wall PIC openmp profile-arcs; do refuses "to attribute 'optimize'" weft -c in.c -Werror -DFLAG="\"$flag\""; done
refuses "'-fsignaling-nans' is not supported" weft -c in.c -DFLAG='"signaling-nans"'
refuses "only on the command line" weft -c in.c -DFLAG='"short-enums"'
refuses "only on the command line" weft -c in.c -fpack-struct -DFLAG='"no-pack-struct"'
quiet weft -c in.c -fshort-enums -DFLAG='"short-enums,no-pack-struct"'
refuses "bad option '-fbogus' to pragma 'optimize'" weft -c probe.c -Werror -DPRAGMA='"bogus"'
echo 'void f(void) {} void f(void) __attribute__((optimize("wrapv")));' >in.c
refuses "follows its definition" weft -c in.c -Werror
