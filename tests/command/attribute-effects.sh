# Each attribute here changes the object or the messages.
# differs SOURCE ATTRIBUTE [FLAG...]: the code is not the same when A stands for the attribute.
differs() {
    echo "$1" >in.c; attribute=$2; shift 2
    weft -O2 -S in.c -DA= -o without.s "$@"
    quiet weft -O2 -S in.c -DA="__attribute__(($attribute))" -o with.s "$@"
    ! cmp -s without.s with.s || die "$attribute changes nothing"
}
differs 'A int x;' common; has .comm with.s
differs 'A int x;' nocommon -fcommon; lacks '.comm	' with.s
differs 'A void f(void) {}' hot; has .text.hot with.s
differs 'A void f(void) {}' cold; has .text.unlikely with.s
differs 'A static int x;' used; has x: with.s
differs 'A void f(void) {}' 'visibility("hidden")'; has .hidden with.s
differs 'A void f(void) {}' 'symver("f@V1")'; has '.symver f, f@V1' with.s
differs 'A _Thread_local int x; int f(void) { return x; }' 'tls_model("initial-exec")' -fPIC; lacks tls_get_addr with.s
differs 'A int g(int); int f(void) { return g(1) + 1; }' noplt; has '*g@GOTPCREL' with.s
differs 'A static int g(void) { return 1; } int f(void) { return g(); }' noinline; has g: with.s
differs '__attribute__((noinline)) A static int g(void) { return 1; } int f(void) { return g() > 0; }' noipa
differs 'A inline int g(void) { return 1; } int f(void) { return g(); }' always_inline -O0; lacks call with.s
differs 'A inline int g(void) { return 1; }' gnu_inline; has g: with.s
differs 'A int g(int *); int f(int *p) { int x = g(p); *p = 1; return g(p) - x; }' const; lacks call with.s
differs 'A int g(int *); int f(int *p) { return g(p) - g(p); }' pure; lacks call with.s
differs 'A int *g(void); int f(int *p) { int *q = g(); *p = 1; *q = 2; return *p; }' malloc
differs 'A int *g(void); int f(void) { return g() != 0; }' returns_nonnull; lacks test with.s
differs 'A void g(void); int f(void) { g(); return 12345; }' noreturn; lacks 12345 with.s
differs 'A int g(void); int f(void) { return g(); }' returns_twice; has call with.s
differs 'void g(int *); void f(void) { A int x; g(&x); }' uninitialized -ftrivial-auto-var-init=pattern
weft -O2 -S in.c -DA= -o - | cmp with.s -

echo 'A int g(const char *, ...); void f(void) { g("%s", 1); }' >in.c
refuses -Werror=format weft -c in.c -Wall -Werror -DA='__attribute__((format(printf, 1, 2)))'
echo 'void f(void) { A int x; }' >in.c
refuses unused-variable weft -c in.c -Wall -Werror -DA=
quiet weft -c in.c -Wall -DA='__attribute__((unused))'
quiet weft -c in.c -Wall -DA='[[maybe_unused]]' -std=c2x

echo '__attribute__((externally_visible)) int kept(void) { return 1; } int gone(void) { return 2; } int main(void) {}' >in.c
weft -O2 -flto in.c
nm a.out >names
has 'T kept' names
lacks gone names

echo '__attribute__((target("cx16"))) int f(__int128 *p) { return __sync_bool_compare_and_swap(p, 0, 1); }' >in.c
weft -O2 -S in.c
has cmpxchg16b in.s
