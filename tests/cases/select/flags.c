// Arithmetic sets the flags that a branch needs, and one comparison serves several choices.
// asm-count(checked_sum): ^(add|lea) <= 1
// asm-count(wide_sum): ^adc >= 1
// asm-count(wide_sum): ^set <= 0
// asm-count(has_bit): ^bt >= 1
// asm-count(both_parts): div <= 1
void notify(void);

long checked_sum(long a, long b) {
    long sum;
    return __builtin_add_overflow(a, b, &sum) ? -1 : sum;
}
unsigned __int128 wide_sum(unsigned __int128 a, unsigned __int128 b) { return a + b; }
void has_bit(unsigned long bits, int n) { if (bits >> n & 1) notify(); }
int both_parts(int a, int b) { return a / b ^ a % b; }
