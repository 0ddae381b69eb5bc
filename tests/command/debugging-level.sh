# -Og leaves every call, statement and variable to the debugger, and still optimizes.
# needs: gdb
cat >steps.c <<'END'
struct pair { int a, b; };
static int unused(int x) { return x + 1; }
static int limit = 3;
static inline int twice(int x) {
    return x * 2;
}
static int last(struct pair p) {
    return twice(p.a + p.b);
}
static int classify(int n) {
    static int kinds[2] = { 5, 6 };
    if (n < 0)
        return 0;
    switch (n) {
    case 1:
        break;
    default:
        return n;
    }
    return kinds[1];
}
int main(void) {
    int dead = 7;
    int sum = 0;
    if (dead > 3)
        dead = 8;
    for (int i = 0; i < 9; i++) {
        int square = i * i;
        if (i == 0)
            continue;
        if (i == limit)
            break;
        sum += classify(square);
    }
    struct pair p = { sum, 1 };
    sum = last(p);
    return sum != 22;
}
END
cat >walk.py <<'END'
gdb.execute("break main")
gdb.execute("run")
while gdb.newest_frame().name() in ("main", "classify", "last", "twice"):
    frame = gdb.newest_frame()
    names = [name for name in ("dead", "sum", "n", "x") if gdb.lookup_symbol(name, frame.block())[0]]
    line = frame.find_sal().line
    print("AT", frame.name(), line, frame.older() and frame.older().name(), [str(frame.read_var(it)) for it in names if line not in (23, 24)])
    gdb.execute("step", to_string=True)
END
for level in O0 Og; do
    quiet weft -g -$level steps.c -o $level
    ./$level
    gdb -nx -batch -x walk.py ./$level 2>&1 | grep '^AT' >$level.steps
done
has "AT twice 5 last ['11']" Og.steps
diff O0.steps Og.steps
gdb -nx -batch -ex 'break classify' -ex run -ex 'print unused(1)' -ex 'set var limit = 5' -ex 'print kinds' ./Og >shown 2>&1
has '$1 = 2' shown
has '$2 = {5, 6}' shown

for name in values memory structures; do
    for level in O0 Og; do
        quiet weft -g -$level -no-pie "$PROJECT/tests/debugging/$name.c" -o $level
    done
    gdb -nx -batch -x "$PROJECT/tests/debugging/judge.py" -ex 'python judge("./O0", ["./Og"])' >verdict 2>&1
    has ' 100% known' verdict
    weft -Og -no-pie "$PROJECT/tests/debugging/$name.c" -o plain
    objcopy -O binary -j .text Og with
    objcopy -O binary -j .text plain without
    cmp with without
done

# Each statement is optimized by itself.
echo 'long f(long n) { long sum = 0; for (long i = 0; i < n; i++) sum += i / 3; return sum; }' >loop.c
weft -Og -S loop.c
lacks idiv loop.s

# One function may ask for it, and a link leaves such code as it is.
echo '__attribute__((optimize("Og"))) static int g(int x) { return x + 1; } int f(void) { return g(1); }' >own.c
weft -O2 -S own.c
grep -Eq '(call|jmp)	g' own.s
quiet weft -Og -flto steps.c -o linked
nm linked | grep -q twice

cat >fortified.c <<'END'
#include <string.h>
#ifndef __OPTIMIZE__
#error
#endif
int main(int argc, char **argv) {
    char small[4];
    char *target = small;
    strcpy(target, argv[1]);
    return small[0] != 'a';
}
END
quiet weft -Og -D_FORTIFY_SOURCE=2 fortified.c -o fortified
./fortified abc
! ./fortified abcdef 2>said
has 'buffer overflow detected' said
