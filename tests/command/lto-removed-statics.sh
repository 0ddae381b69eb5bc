# A static that is optimized away has nothing to do with another unit's symbol of the same name.
cat > statics.c <<'END'
static int getpid(int x) { return x + 1; }
static int optional(int x) { return x * 2; }
static __thread int opterr = 4;
static int unused_step(void) { return opterr++; }
int compute(int x) { return optional(getpid(x)) + (optional(0) ? unused_step() : 0); }
END
cat > main.c <<'END'
int getpid(void), compute(int);
int optional(int) __attribute__((weak));
extern int opterr;
int main(int count, char **words) { return getpid() <= 0 || optional != 0 || opterr != 1 || compute(count) != 4; }
END
for flags in -O2 '-O2 -g -fvisibility=hidden'; do
    weft $flags -flto statics.c main.c -o program
    ./program
done
grep -a -o "[a-z]*\.removed" program > names || true
lacks removed names
