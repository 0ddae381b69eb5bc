# A call runs either the inline body or the program's definition. What the one does says nothing of the other.
cat >caller.c <<'END'
extern int calls;
KIND __attribute__((noinline)) int twice(int x) { return 2 * (x & 15); }
KIND __attribute__((noinline)) void stop(void) { for (;;) {} }
KIND __attribute__((noinline)) void keep(int *p) { (void)p; }
int run(void) {
    int before = calls, local = 1;
    int result = twice(3);
    if (calls != before + 1 || result != 101) return 1;
    stop();
    keep(&local);
    return local != 2;
}
END
cat >main.c <<'END'
int calls, run(void);
int twice(int x) { return ++calls + 100; }
void stop(void) {}
void keep(int *p) { *p = 2; }
int main(void) { return run(); }
END
for kind in 'inline' 'extern inline __attribute__((gnu_inline))' '__attribute__((weak))'; do
    for lto in -fno-lto -flto; do
        weft -w -O2 $lto "-DKIND=$kind" caller.c main.c -o program
        ./program
    done
done
weft -w -O2 -fPIC -shared '-DKIND=extern inline' caller.c -o libcaller.so
weft -O2 main.c ./libcaller.so -o program
./program
