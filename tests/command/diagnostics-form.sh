# Where diagnostics point, what they add, and their form as JSON.

# A format warning points at its directive, past escapes and in any of the literal's tokens.
cat >format.c <<'END'
int printf(const char *, ...);
void f(int n) {
    printf("\t\x41%d"
           "\n%5ldms", n, n);
}
END
weft -Wformat -fsyntax-only format.c 2>said
grep -q '^format.c:4:18: warning: format' said
grep -q '^      |               ~~~^$' said

# An unknown standard name brings its header.
echo 'int f(const char *s) { uint32_t n = strlen(s); return s != NULL && own; }' >names.c
if weft -c names.c 2>said; then exit 1; fi
for header in stdint string stddef; do grep -q "note: .*#include <$header.h>" said; done
[ "$(grep -c note: said)" = 3 ]

# A missing brace is one error, and the note is at the brace that the indentation points to.
cat >brace.c <<'END'
int f(int a) {
    while (a > 1 &&
           a < 9) {
        a++;
    }
    if (a) {
        a++;
    return a;
}
END
for rest in '' 'int g(void) { return 1; } int h(void) { return 2; }'; do
    echo "$rest" >>brace.c
    if weft -c brace.c 2>said; then exit 1; fi
    [ "$(grep -c error: said)" = 1 ]
    grep -q "^brace.c:6:12: note: this '{'" said
done

# The plainest faults draw their warnings without any flag.
cat >plain.c <<'END'
#include <stdlib.h>
#include <string.h>
char *f(void) { char b[8]; return b; }
void g(void) { static char b[8]; free(b); }
void h(void) { static char b[2]; strcpy(b, "long"); }
void *i(void) { return malloc(-1); }
END
weft -c plain.c 2>said
for name in return-local-addr free-nonheap-object stringop-overflow alloc-size-larger-than; do grep -q "W$name" said; done

printf 'int table[2];\nint f(void) {\n\treturn table[2];\n}\n' >json.c
weft -Wall -fsyntax-only -fdiagnostics-format=json json.c 2>said
[ "$(wc -l <said)" = 1 ]
for part in '"kind":"warning"' '"option":"-Warray-bounds"' '"children":[{' '"byte-column":14' '"display-column":21'; do
    grep -qF "$part" said
done
weft -w -fsyntax-only -fdiagnostics-format=json json.c 2>said
[ "$(cat said)" = '[]' ]
