# Each loop that is not vectorized has its reason, and asking for the reasons changes no code.
reason() {
    printf 'void g(void);\nvoid f(int *a, int *b, float *x, long *l, char *c, int n) { %s }\n' "$2" >in.c
    weft -O2 -S -fopt-info-missed in.c -o asked.s 2>said
    has "not vectorized: $1" said
    weft -O2 -S in.c -o plain.s
    cmp asked.s plain.s
}
each='for (int i = 0; i < n; i++)'
reason 'its body branches' "$each if (a[i]) b[i] = 1;"
reason 'it contains `call`' "$each g();"
reason 'it contains `sdiv`' "$each a[i] /= b[i];"
reason 'it has a volatile access' "$each ((volatile int *)a)[i] = 1;"
reason 'its trip count is not known on entry' 'while (*a) *a++ += 1;'
reason 'an access does not step by its own size' "$each a[2 * i] += 1;"
reason 'some accesses step up and some down' "$each a[i] = b[n - i];"
reason 'an iteration needs a value from the one before' "int last = 0; $each a[i] = last = last * 3 + b[i];"
reason 'floats would be combined in another order' "float sum = 0; $each sum += x[i]; *x = sum;"
reason 'an iteration touches memory that one just before it does' "$each a[i + 2] = a[i] + 1;"
reason "a shift's count is no constant" "$each a[i] <<= b[i];"
reason '`mul` has no fast form on vectors of i64' "$each l[i] *= l[i];"
reason 'it has too few iterations' 'for (long i = 0; i < (n & 7); i++) c[i] += 1;'
reason 'it has too few iterations' 'for (int i = 0; i < (int)(n & 7); i++) c[i] += 1;'

echo "void f(int *a, int n) { $each a[i] += 1; }" >in.c
weft -O2 -S -fopt-info -fopt-info-missed in.c 2>said
has 'vectorized 4 iterations at a time' said
lacks 'not vectorized' said
