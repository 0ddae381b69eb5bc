# Which recursion becomes a loop or is inlined into itself, and what stops that.
cat >deep.c <<'END'
long triangle(long n) { return n ? n + triangle(n - 1) : 0; }
short narrow(long n) { return n ? narrow(n - 1) + 3 : 0; }
_Bool reaches(long n, long goal) { return n >= 0 && (n == goal || reaches(n - 1, goal)); }
volatile long depth = 1 << 24;
int main(void) { return triangle(depth) != depth * (depth + 1) / 2 || narrow(depth) || !reaches(depth, 0); }
END
for flags in -O2 -Os '-O2 -g' '-O2 -flto'; do
    weft $flags --verify-each deep.c -o deep
    (ulimit -s 1024 && ./deep)
done

remarks() { weft -O2 -c -fopt-info-all "$@" 2>said; }
remarks deep.c -fno-optimize-sibling-calls
has 'keeps every frame' said
lacks 'optimized: recursion' said
remarks deep.c -fPIC
has 'recursion not turned into a loop: another definition may replace it' said
lacks 'optimized: recursion' said
remarks deep.c -fPIC -fvisibility=hidden
has 'optimized: recursion turned into a loop' said

# A wrapper that exists only to be inlined calls the real function under its own name.
cat >wrapper.c <<'END'
int real(int) __asm__("wrapped");
extern inline __attribute__((gnu_inline, always_inline)) int wrapped(int n) { return real(n); }
int use(int n) { return wrapped(n); }
END
weft -O2 -c wrapper.c
nm wrapper.o | grep -q 'U wrapped'

cat >wide.c <<'END'
ATTRIBUTE long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
ATTRIBUTE long ways(int n, int most) { return n <= 0 || !most ? !n : ways(n - most, most) + ways(n, most - 1); }
END
remarks wide.c -DATTRIBUTE=
grep -q 'wide.c:1:.*sharing equal calls' said
grep -q 'wide.c:2:.*inlined into itself to a depth' said
for flags in '-DATTRIBUTE= -Os' '-DATTRIBUTE= -fno-inline' '-DATTRIBUTE=__attribute__((noinline))'; do
    remarks wide.c $flags
    lacks 'to a depth' said
done

echo 'double sum(double *p, int n) { return n ? *p + sum(p + 1, n - 1) : 0; }' >floats.c
remarks floats.c
lacks 'optimized: recursion' said
remarks floats.c -ffast-math
has 'optimized: recursion' said
