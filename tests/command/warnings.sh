# Range warnings are the same at every level, obey the usual controls, and leave the code alone.
for source in "$PROJECT"/tests/cases/warnings/*.c; do
    flags=$(sed -n 's|^// flags:||p' "$source")
    weft $flags -O0 -c "$source" -o case.o 2>expected
    for way in "-O2 -c -o case.o" "-Os -g -fsyntax-only"; do
        weft $flags $way "$source" 2>got
        cmp expected got
    done
done

cat >bounds.c <<'END'
int table[8];
static int forgotten(void) { return table[8]; }
int get(unsigned n) {
    if (n > 57) return -1;
    unsigned index = n + 31;
    return table[index];
}
END
weft -O0 -Warray-bounds -c bounds.c 2>said
has "bounds.c:6:17: warning: array subscript 'index' is [31, 88], but 'table' has 8 elements [-Warray-bounds]" said
has "bounds.c:4:11: note: because n <= 57 after this test" said
has "bounds.c:5:24: note: because index = n + 31 here" said
lacks "bounds.c:2:" said
quiet weft -O2 -c bounds.c -o plain.o
weft -O2 -Wall -c bounds.c 2>said
cmp plain.o bounds.o
quiet weft -Wall -Wno-array-bounds -Wno-unused -c bounds.c
quiet weft -Wall -w -c bounds.c
rm bounds.o
refuses "[-Werror=array-bounds]" weft -Werror=array-bounds -c bounds.c
[ ! -e bounds.o ]

mkdir system && cp bounds.c system/bounds.h && echo '#include <bounds.h>' >user.c
quiet weft -Wall -isystem system -c user.c
{ echo '#pragma GCC diagnostic ignored "-Warray-bounds"'; cat bounds.c; } >ignored.c
quiet weft -Warray-bounds -c ignored.c
{ echo '#pragma GCC diagnostic error "-Warray-bounds"'; cat bounds.c; } >promoted.c
refuses "array subscript" weft -c promoted.c

# SARIF: one log and nothing else, even when there is nothing to say.
cp bounds.c "odd name.c"
weft -Warray-bounds -fsyntax-only -fdiagnostics-format=sarif-stderr "odd name.c" 2>log
prints 1 grep -c . log
has '"version":"2.1.0"' log
has '"ruleId":"-Warray-bounds"' log
has '"artifactLocation":{"uri":"odd%20name.c","uriBaseId":"PWD"},"region":{"startColumn":17,"startLine":6}' log
has '"id":0,"message":{"text":"because n <= 57 after this test"}' log
weft -fsyntax-only -fdiagnostics-format=sarif-stderr hello.c 2>log
has '"results":[]' log
printf 'char *s = "\303\251", t = missing;\n' >broken.c
refuses '"executionSuccessful":false' weft -c -fdiagnostics-format=sarif-stderr broken.c
refuses '"startColumn":20' weft -c -fdiagnostics-format=sarif-stderr broken.c
