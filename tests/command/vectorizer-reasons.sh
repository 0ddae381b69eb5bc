# Each loop that is not vectorized has its reason, and asking for the reasons changes no code.
reason() {
    printf 'void g(void);\nvoid f(int *a, int *b, float *x, long *l, char *c, int n) { %s }\n' "$2" >in.c
    weft -O2 -S -fopt-info-missed in.c -o asked.s 2>said
    has "not vectorized: $1" said
    weft -O2 -S in.c -o plain.s
    cmp asked.s plain.s
}
each='for (int i = 0; i < n; i++)'
reason 'it contains `call`' "$each g();"
reason 'it contains `sdiv`' "$each a[i] /= b[i];"
reason 'it has a volatile access' "$each ((volatile int *)a)[i] = 1;"
reason 'its trip count is not known on entry' 'for (; n > 1; n /= 3) *a ^= n;'
reason 'an address does not step by a constant' "$each a[b[i]] = i;"
reason 'a load by a computed index may read what the loop stores' "$each a[i] = a[b[i]];"
reason 'its iterations store to one place' "$each if (b[i]) *a = i;"
reason 'a conditional access does not step by its own size' "$each if (b[i]) a[2 * i] = 1;"
reason 'a conditional load of one place may fault' "$each if (a[i]) x[i] = *l;"
reason 'a load beyond an early exit may fault' 'for (int i = 0; i < 99; i++) { if (b[i]) break; a[i] = 1; }'
reason 'arithmetic beyond an early exit may raise' 'for (int i = 0; i < 99; i++) if (x[i] * x[i] > 2) { *a = i; break; }'
reason 'the search is likely to end soon' 'while (*c != 32) c++; *c = 0;'
reason 'a copy that is unrolled by hand' 'for (; n > 1; n -= 2) { *a++ = *b++; *a++ = *b++; }'
reason 'a copy that is unrolled by hand or goes by words' "$each l[i] = ((long *)c)[i];"
reason 'an iteration needs a value from the one before' "int last = 0; $each a[i] = last = last * 3 + b[i];"
reason 'floats must be combined in their order' "float sum = 0; $each sum += x[i]; *x = sum;"
reason 'an iteration touches memory that one just before it does' "$each a[i + 2] = a[i] + 1;"
reason 'a load would wait for two recent stores' "$each a[i + 5] = a[i] + 1;"
reason '`shl` has no fast form on vectors of i32' "$each a[i] <<= b[i];"
reason '`mul` has no fast form on vectors of i64' "$each l[i] *= l[i];"
reason 'it has too few iterations' 'for (long i = 0; i < (n & 7); i++) c[i] += 1;'
reason 'it has too few iterations' 'for (int i = 0; i < (int)(n & 7); i++) c[i] += 1;'

echo "void f(int *a, int n) { $each a[i] += 1; }" >in.c
weft -O2 -S -fopt-info -fopt-info-missed in.c 2>said
has 'vectorized 4 iterations at a time' said
lacks 'not vectorized' said
