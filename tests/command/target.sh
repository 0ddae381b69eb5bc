# The attribute `target` chooses instructions for one function, which keeps them by not being inlined into others.
cat >in.c <<'END'
__attribute__((target("bmi2,sse4.2,avx2"))) static int own(unsigned x, int n) { return __builtin_popcount(x >> n); }
int caller(unsigned x, int n) { return own(x, n) + 1; }
END
weft -O2 -S in.c
has popcnt in.s
has shrx in.s
sed -n '/^caller:/,/\.size/p' in.s >caller
has own caller

cat >in.c <<'END'
static int plain(unsigned x) { return __builtin_popcount(x); }
#pragma GCC target("popcnt")
int own(unsigned x) { return plain(x); }
END
weft -O2 -S in.c
has popcnt in.s
lacks plain in.s

echo '__attribute__((target(TARGET))) int f(unsigned x) { return __builtin_popcount(x); }' >in.c
for narrow in no-popcnt arch=x86-64; do
    weft -O2 -S in.c -mpopcnt -DTARGET="\"$narrow\""
    lacks popcnt in.s
done
refuses "argument 'bogus' is unknown" weft -c in.c -DTARGET='"bogus"'
refuses "is not supported" weft -c in.c -DTARGET='"fpmath=387"'
