# The flags of AddressSanitizer and LeakSanitizer, the checks that are left out, and objects of both compilers together.
# needs: libasan.so liblsan.so
ulimit -Sd unlimited

# reports TEXT COMMAND...: it fails and says that.
reports() { wanted=$1; shift; if "$@" 2>report; then die "$* succeeded"; fi; has "$wanted" report; }

# checks COUNT SOURCE: how many accesses of the source can be reported.
checks() {
    echo "$2" >one.c
    weft -O2 -fsanitize=address -S one.c
    [ "$(grep -c 'call.*__asan_report' one.s)" = "$1" ] || die "not $1 checks for $2: $(cat one.s)"
}
checks 0 'char t[256]; int f(int i) { return t[i & 255]; }'
checks 1 'char t[255]; int f(int i) { return t[i & 255]; }'
checks 1 'extern char t[256]; int f(int i) { return t[i & 255]; }'
checks 0 'int f(unsigned i) { int a[9]; for (int k = 0; k < 9; k++) a[k] = k * i; return a[i % 9]; }'
lacks __asan_stack_malloc one.s
checks 1 'void f(int *p, int c) { *p += 1; if (c) *(volatile int *)p = 2; }'
checks 2 'void g(void); void f(int *p) { *p += 1; g(); *p = 2; }'
checks 1 '__attribute__((pure)) int g(void); void f(int *p) { *p = 1; *p = g(); }'
checks 3 'struct s { long a, b; int c; }; void f(struct s *p) { p->a = p->b + p->c; }'
weft -O2 -fsanitize=address --stats -c one.c 2>stats
has 'checks joined to another' stats

cat >kinds.c <<'END'
#ifndef __SANITIZE_ADDRESS__
#error
#endif
void use(void *);
int global[3];
void f(int *from, int *to, int n) {
    { int inner; use(&inner); }
    char varying[n];
    use(varying);
    *to = *from;
    __builtin_memset(from, 0, 24);
}
END
weft -O1 -fsanitize=address -S kinds.c -o all.s
has_fewer() {
    weft -O1 -fsanitize=address "$2" -S kinds.c
    [ "$(grep -c "$1" kinds.s)" -lt "$(grep -c "$1" all.s)" ] || die "$2 leaves $1"
}
has_fewer __asan_register_globals --param=asan-globals=0
has_fewer inner:7 --param=asan-stack=0
has_fewer __asan_alloca_poison --param=asan-instrument-allocas=0
has_fewer __asan_report_load --param=asan-instrument-reads=0
has_fewer __asan_report_store --param=asan-instrument-writes=0
has_fewer memset --param=asan-memintrin=0
has_fewer __asan_stack_malloc --param=asan-use-after-return=0
weft -O1 -fsanitize=address --param asan-instrumentation-with-call-threshold=0 -S kinds.c
has __asan_load4 kinds.s
refuses 'valid values are 0, 1' weft --param asan-stack=2 -c kinds.c
refuses kernel-address weft -fsanitize=kernel-address -c kinds.c
refuses hwaddress weft -fsanitize=hwaddress -c kinds.c

cat >twice.c <<'END'
#include <stdio.h>
int *volatile kept;
int main(int count, char **arguments) {
    int small[2] = {0};
    { int inner = 0; kept = &inner; }
    *kept = 1;
    if (arguments[1]) small[count] = 2;
    return printf("%d\n", small[0]) < 0;
}
END
weft -O2 -fsanitize=address -fno-sanitize-address-use-after-scope twice.c -o twice
prints 0 ./twice
weft -O2 -fsanitize=address -fsanitize-address-use-after-scope -fsanitize-recover=address twice.c -o twice
reports stack-use-after-scope ./twice more
lacks stack-buffer-overflow report
ASAN_OPTIONS=halt_on_error=0 ./twice more 2>report
has stack-buffer-overflow report

# The listing, and IR that is read back, give the same program.
weft -O2 -g -fsanitize=address -S twice.c
weft -O2 -fsanitize=address --emit-ir twice.c -o twice.wir
for form in twice.s twice.wir '-static-libasan twice.c' '-no-pie -fno-pic -flto twice.c'; do
    weft -O2 -fsanitize=address $form -o twice
    reports "'inner' (line 5)" ./twice
done

# Each compiler's code overruns the other's variables.
cat >owner.c <<'END'
int put(char *text, int at);
char shared[5];
int main(int count, char **arguments) {
    char local[7];
    return count == 1 ? put(local, 7) : put(shared, 5);
}
END
echo 'int put(char *text, int at) { return text[at] = 0; }' >user.c
for pair in 'weft gcc' 'gcc weft'; do
    set -- $pair
    $1 -O2 -fsanitize=address -c owner.c
    $2 -O2 -fsanitize=address -fPIC -shared user.c -o libuser.so
    weft -fsanitize=address owner.o ./libuser.so -o mixed
    reports "'local' (line 4)" ./mixed
    reports "global variable 'shared' defined in 'owner.c:2:6'" ./mixed global
done

echo 'char shared[5];' >>user.c
weft -fsanitize=address -fPIC -shared user.c -o libuser.so
weft -fsanitize=address owner.c ./libuser.so -o mixed
reports odr-violation ./mixed

cat >leak.c <<'END'
#include <stdlib.h>
void *volatile kept;
int main(void) {
    for (int i = 0; i < 9; i++) kept = malloc(11);
}
END
for sanitizer in leak address; do
    weft -O2 -g -fsanitize=$sanitizer leak.c -o leak
    reports 'detected memory leaks' ./leak
    has leak.c:4 report
done

# Debian's static liblsan fails as it starts, with GCC too, so this one is only linked.
weft -fsanitize=leak -static-liblsan leak.c -o leak
nm leak >symbols
has ' T __lsan_do_leak_check' symbols

# A source may name every function that GCC's headers declare.
for header in asan_interface lsan_interface tsan_interface common_interface_defs; do
    echo "#include <sanitizer/$header.h>" >header.c
    quiet weft -std=c89 -pedantic -Wall -Wextra -c header.c
    names() { $1 -E -P header.c | grep -o '\b__\([alt]san\|sanitizer\)_[a-z_0-9]*' | sort -u; }
    names gcc >theirs
    names weft >ours
    cmp theirs ours
done
