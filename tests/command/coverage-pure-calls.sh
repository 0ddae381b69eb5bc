# A `const` or `pure` function of another unit counts too, and may call back into a loop whose counters are in registers.
cat >caller.c <<'END'
int again(int) __attribute__((const));
int peek(int) __attribute__((pure));
int walk(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        if (i & 1)
            sum += again(n - 1);
        else
            sum += peek(0);
    return sum;
}
int main(void) { return walk(6) == 0; }
END
cat >callee.c <<'END'
int walk(int);
int again(int n) { return walk(n); }
int peek(int n) { return n + 1; }
END
for level in O0 O2 O3; do
    rm -f ./*.gcda
    weft -$level --coverage -c caller.c callee.c
    weft --coverage caller.o callee.o
    ./a.out
    gcov -t caller.c callee.c >$level.counts
done
has '3:int walk' O0.counts
lacks '#####' O0.counts
diff O0.counts O2.counts
diff O0.counts O3.counts
