echo 'static int twice(int x) { return 2 * x; } int f(int x) { return twice(x) + 1; }' >in.c
weft -O2 -fpre-ipa-mem-report -c in.c 2>before
has 'IR before inlining: 2 functions, 5 instructions' before
lacks 'after inlining' before
weft -O2 -fmem-report -c in.c 2>all
has 'IR after inlining: 1 functions, 3 instructions' all
has 'bytes per instruction' all
has 'Peak resident memory' all

# Only a function that touches some globals, and not all, has a set of them.
echo 'int a, b; void any(void); int f(void) { return a = b; } int g(int x) { return x; } void h(void) { a++; any(); }' >in.c
weft -O2 -fpost-ipa-mem-report -c in.c 2>sets
has 'of which 1 have a set of globals' sets
