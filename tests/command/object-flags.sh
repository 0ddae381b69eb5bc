# Each flag here changes the object, or what is said about it.
# differs SOURCE FLAG...: the assembly at -O2 is not the same with the flags.
differs() {
    echo "$1" >in.c; shift
    weft -O2 -S in.c -fPIC -o without.s
    quiet weft -O2 -S in.c -fPIC -o with.s "$@"
    ! cmp -s without.s with.s || die "$* changes nothing"
}
differs 'int x;' -fvisibility=hidden; has .hidden with.s
differs '_Thread_local int x; int f(void) { return x; }' -ftls-model=initial-exec; lacks tls_get_addr with.s
differs 'int f(int i) { volatile int a[4]; return a[i]; }' -mno-red-zone
weft -O2 -S in.c -fPIC -mno-red-zone -mred-zone -o - | cmp without.s -
differs 'void g(void); void f(void) { g(); }' -mstackrealign; has '$-16, %rsp' with.s
weft -O2 -S in.c -fPIC -mstackrealign -mno-stackrealign -o - | cmp without.s -
differs '__attribute__((cold)) void f(void) {}' -fno-reorder-functions; lacks unlikely with.s
differs 'int x;' -fno-ident; lacks .ident with.s
differs 'void f(void) {}' -fno-align-functions
differs 'int x;' -frecord-gcc-switches -fwrapv -DHIDDEN -ffile-prefix-map=a=b
weft -c in.c -O1 -frecord-gcc-switches -fwrapv -DHIDDEN -ffile-prefix-map=a=b
readelf -p .GCC.command.line in.o | grep -q -- ' -O1 -fwrapv$'

statics='static inline void brief(void) {} static void plain(void) {} inline void elsewhere(void) {}'
differs "$statics" -fkeep-inline-functions; has brief: with.s; lacks plain: with.s; lacks elsewhere: with.s
differs "$statics" -fkeep-static-functions; has plain: with.s; lacks brief: with.s

echo 'int zero = 0, tentative; int main(void) { return zero + tentative; }' >in.c
weft -O2 -c in.c -fno-zero-initialized-in-bss
nm in.o >names
has 'D zero' names
has 'B tentative' names

echo 'void f(void) {} int main(void) { void (*volatile p)(void) = f; return ((long)p | (long)main) % 256 != 0; }' >in.c
for flags in -O0 "-O2 -flto"; do weft $flags -falign-functions=200 -c in.c; weft $flags in.o; ./a.out; done
for flags in "" -flto; do
    weft -O2 -c in.c -fPIC -fcf-protection=branch $flags
    weft -shared -nostdlib in.o $flags
    readelf -n a.out >notes
    has IBT notes
    lacks SHSTK notes
done

# Under -fstack-reuse=none a variable outlives its block, and the inlined function that has it.
cat >in.c <<'END'
static char *volatile first, *volatile second, *volatile third;
static inline __attribute__((always_inline)) void inner(void) { char c[100] = "c"; third = c; }
int main(void) {
    { char a[100] = "a"; first = a; }
    inner();
    { char b[100] = "b"; second = b; }
    return *first != 'a' || *second != 'b' || *third != 'c';
}
END
weft -O2 in.c -fstack-reuse=none && ./a.out

cat >in.c <<'END'
void g(char *);
int leaf(void) { return 1; }
void fixed(void) { char b[200]; g(b); }
void grows(int n) { char b[n]; g(b); }
END
mkdir out
weft -O2 -c in.c -fstack-usage -o out/unit.o
prints 'in.c:2:5:leaf	8	static' sed -n 1p out/unit.su
grep -Eq '^in.c:3:6:fixed	2[0-9][0-9]	static$' out/unit.su
grep -q 'grows	.*dynamic$' out/unit.su
weft -shared in.c -fstack-usage -o lib.so
has leaf lib.so-in.su

for flag in -fprofile-use -fprofile-use=data -fbranch-probabilities -fauto-profile -fauto-profile=data; do
    refuses "[-Werror=missing-profile]" weft -O2 -c in.c -Werror $flag
    quiet weft -O2 -c in.c -Wno-missing-profile $flag
done

for flag in -g -ggdb -gdwarf -gdwarf-4 -g1 -g3; do
    weft -c in.c $flag -fdebug-prefix-map="$PWD=/mapped"
    readelf --debug-dump=info in.o | grep -q /mapped
done
weft -c in.c -g -g0
readelf -S in.o >sections; lacks .debug_info sections
weft -c in.c -Wa,--defsym,one=1 -Xassembler --defsym=two=2
nm in.o >names; has one names; has two names

echo 'static int g(int x) { return x; } void f(int *p, int n) { while (n--) if (p[n]) p[n] = g(n) / p[0]; }' >in.c
for flag in -fopt-info -fopt-info-optimized -fopt-info-all; do weft -O2 -c in.c $flag 2>said; has 'inlined g' said; done
cat >>in.c <<'END'
int h(int x) {
    int y = 5;
    switch (x) {
    case 0: y = 3; break; case 1: y = 9; break; case 2: y = 4; break; case 3: y = 1; break; case 4: y = 7; break;
    }
    return y * x;
}
END
weft -O2 -c in.c -fopt-info-missed 2>said; has missed said; lacks 'inlined g' said
weft -O2 -S in.c --fuel=0; has g: in.s
weft -O2 -c in.c --stats 2>said; has 'small functions' said
weft -O2 -c in.c --verify-each -ftime-report 2>said; has 'front end' said

differs 'static int unused;' -fno-unit-at-a-time; has unused: with.s
differs 'void f(long double *to, long double *from) { *to = *from; }' --param=fp-moves=0
# Only backward discovery threads a state machine.
cat >in.c <<'END'
int a(void), b(void), c(void);
void f(void) {
    for (int state = 0;;) {
        switch (state) {
        case 0: state = a() ? 1 : 2; break;
        case 1: b(); state = 2; break;
        case 2: c(); state = 0; break;
        }
    }
}
END
weft -O2 -c in.c --stats 2>backward
weft -O2 -c in.c --stats --param thread-discovery=forward 2>forward
! cmp -s backward forward || die "the way to discover threads changes nothing"
