# An indirect call in a loop inlines its likely targets, and still reaches any other.
cat >shapes.c <<'END'
struct shape { int (*area)(const struct shape *); int side; };
static int square(const struct shape *s) { return s->side * s->side; }
static int triangle(const struct shape *s) { return s->side * s->side / 2; }
void make(struct shape *s, int side) { s->area = side & 1 ? square : triangle; s->side = side; }
#ifdef THIRD
static int line(const struct shape *s) { return 0; }
void flatten(struct shape *s) { s->area = line; }
#endif
#ifdef FOREIGN
void adopt(struct shape *s, int (*area)(const struct shape *)) { s->area = area; }
#endif
int once(const struct shape *s) { return s->area(s); }
int total(const struct shape *s, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += s[i].area(&s[i]);
    return sum;
}
END
cat >main.c <<'END'
struct shape { int (*area)(const struct shape *); int side; };
void make(struct shape *, int);
int total(const struct shape *, int);
static int other(const struct shape *s) { return 100; }
int main(void) {
    struct shape all[3] = { [2] = { other } };
    make(all, 3);
    make(all + 1, 4);
    return total(all, 3) != 117;
}
END
for flags in -O2 '-O2 -g' '-O2 -fPIC'; do
    weft $flags --verify-each -fopt-info shapes.c main.c -o program 2>said
    grep -q 'shapes.c:15:.*inlined square' said
    grep -q 'shapes.c:15:.*inlined triangle' said
    lacks shapes.c:12: said
    ./program
done
for flags in -Os '-O2 -fno-inline' '-O2 -DTHIRD' '-O2 -DFOREIGN'; do
    weft $flags -fopt-info -c shapes.c 2>said
    lacks inlined said
done

cat >holders.c <<'END'
static int less(int a, int b) { return a < b; }
static int more(int a, int b) { return a > b; }
static void skip(int *p) { ++*p; }
__attribute__((noinline, noclone)) static int count(int *p, int n, int (*test)(int, int)) {
    int found = 0;
    while (n--) found += test(p[n], 0);
    return found;
}
int both(int *p, int n) { return count(p, n, less) * count(p, n, more); }
void (*hook)(int *) = skip;
void run(int *p, int n) { while (n--) hook(p); }
END
weft -O2 --verify-each -fopt-info -c holders.c 2>said
has 'inlined less' said
has 'inlined more' said
has 'inlined skip' said
