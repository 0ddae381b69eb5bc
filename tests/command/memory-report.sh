echo 'static int twice(int x) { return 2 * x; } int f(int x) { return twice(x) + 1; }' >in.c
weft -O2 -fpre-ipa-mem-report -c in.c 2>before
has 'IR before inlining: 2 functions, 5 instructions' before
lacks 'after inlining' before
weft -O2 -fmem-report -c in.c 2>all
has 'IR after inlining: 1 functions, 3 instructions' all
has 'bytes per instruction' all
has 'Peak resident memory' all
