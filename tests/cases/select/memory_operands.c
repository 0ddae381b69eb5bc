// Loads become operands, and updates happen in place, but not past a store that may change what was loaded.
// asm-count(count): ^(mov|lea|add|sh|imul|ret) <= 2
// asm-count(accumulate): ^add.*\( >= 1
// asm-count(has_flag): ^testb >= 1
// asm-count(stale): ^add.*\( <= 0
void notify(void);

void count(int *counters, long i) { counters[i] += 2; }
long accumulate(long sum, const long *next) { return sum + *next; }
void has_flag(const unsigned *flags) { if (*flags & 0x400) notify(); }
int stale(int *from, int *to, int x) {
    int old = *from;
    *to = 0;
    return old + x;
}
