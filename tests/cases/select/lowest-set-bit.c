// `x & -x` is one instruction of BMI, and `x & -y` and `x & (1 - x)` are not.
// flags: -mbmi
// asm-count(lowest): ^blsi >= 1
// asm-count(of_another): ^blsi <= 0
// asm-count(from_one): ^blsi <= 0
unsigned long lowest(unsigned long x) { return x & -x; }
unsigned long of_another(unsigned long x, unsigned long y) { return x & -y; }
unsigned long from_one(unsigned long x) { return x & (1 - x); }
