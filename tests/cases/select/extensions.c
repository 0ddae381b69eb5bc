// A value that the machine has already extended is not extended again; an argument's upper half is unknown.
// asm-count(sum_index): ^mov %e..,%e <= 0
// asm-count(chained): ^movz <= 2
// asm-count(argument_index): ^mov %e..,%e >= 1
long sum_index(const long *table, unsigned a, unsigned b) { return table[a + b]; }
int chained(const unsigned char *table, const unsigned char *key) { return table[*key]; }
long argument_index(const long *table, unsigned i) { return table[i]; }
