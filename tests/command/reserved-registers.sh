# Code leaves alone the registers of -ffixed-REG and of global register variables.
ulimit -Sd unlimited
cat > crowded.c <<'END'
double next(void);
long number(void);
long crowded(void) {
    long a = number(), b = number(), c = number(), d = number(), e = number(), f = number();
    return a * b + c * d + e * f + number();
}
END
weft -O2 -S crowded.c -o usual.s
has '%r12' usual.s
for level in -O0 -O2; do
    weft $level -S -ffixed-r12 -ffixed-rbx -ffixed-rbp -ffixed-r10 -fzero-call-used-regs=all crowded.c -o fixed.s
    for name in %r12 %rbx %rbp %r10; do lacks $name fixed.s; done
done
refuses "unknown register name: r99" weft -c crowded.c -ffixed-r99
refuses "'-ffixed-rax' is not supported" weft -c crowded.c -ffixed-rax
refuses "frame pointer required, but reserved" weft -c crowded.c -ffixed-rbp -fno-omit-frame-pointer
echo 'int fifth(int a, int b, int c, int d, int e) { return e; }' > fifth.c
refuses "the register 'r8' is reserved, but this function needs it" weft -c fifth.c -ffixed-r8

# The unit that has the variable is not mixed with one that uses its register for other things.
cat > machine.c <<'END'
register long total __asm__("rbx");
register double scale __asm__("xmm15");
static __attribute__((noinline)) void add(long x) { total += x * scale; }
long run(long x) {
    long saved = total;
    total = 1, scale = 2;
    add(x);
    long result = total;
    total = saved;
    return result;
}
END
cat > main.c <<'END'
long run(long);
int main(int count, char **words) {
    long sum = 0;
    for (long i = 0; i < 10 * count; i++) sum += run(i);
    return sum != 100;
}
END
for flags in -O0 '-O2 -g' '-O2 -flto' '-O2 -fsanitize=address,undefined'; do
    weft $flags -w machine.c main.c -o program
    ./program
done
weft -O2 -w --emit-ir machine.c -o machine.wir
weft -O2 machine.wir main.c -o program
./program

# An address is based on the register itself.
echo 'register int *top __asm__("r14"); int pop(void) { int value = *top; top--; return value; }' > pop.c
weft -O2 -S pop.c
has '(%r14), %eax' pop.s
has '-4(%r14), %r14' pop.s
