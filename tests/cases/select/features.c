// Newer instructions are used when the target has them.
// flags: -mpopcnt -mlzcnt -mbmi -mbmi2
// asm-count: ^(popcnt|lzcnt|blsr|andn|shlx) >= 5
int ones(unsigned x) { return __builtin_popcount(x); }
int leading(unsigned x) { return __builtin_clz(x); }
unsigned without_lowest(unsigned x) { return x & (x - 1); }
unsigned without(unsigned x, unsigned y) { return x & ~y; }
unsigned shifted(unsigned x, int n) { return x << n; }
