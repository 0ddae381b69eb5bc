# Each stage's output is an input of the next, under GCC's default names.
mkdir sub && mv hello.c sub/
quiet weft sub/hello.c
prints "42 5" ./a.out
weft -E sub/hello.c -o hello.i
weft --emit-ir -O2 hello.i
weft -S hello.wir
weft -c hello.s
weft hello.o -o hello
prints "42 5" ./hello

# Compiling preprocessed text gives the same object.
weft -O2 -c sub/hello.c -o direct.o
weft -O2 -c hello.i -o indirect.o
cmp direct.o indirect.o

weft -x c - -o piped <sub/hello.c
prints "42 5" ./piped
prints "2" sh -c 'echo A | "$WEFT" -E -P -DA=2 -'
refuses "'-E' or '-x' required" weft -c -
quiet weft -fsyntax-only sub/hello.c
quiet weft -x c -c /dev/null -o /dev/null
weft -S sub/hello.c -o - >listing
has "main:" listing
weft -E -c sub/hello.c >text
has "int main" text
refuses "multiple files" weft -c hello.i hello.wir -o both.o
refuses "no input files" weft -O2
refuses "absent.c: No such file" weft absent.c
refuses "not supported" weft -c x.cpp

# One bad source does not stop the others, but nothing is linked.
echo 'int f(void) { return missing; }' >bad.c
rm hello.o a.out
refuses "bad.c:1:22: error" weft -c bad.c sub/hello.c
[ -e hello.o ] && [ ! -e bad.o ] || die "the wrong objects were written"
refuses "bad.c:1:22: error" weft bad.c sub/hello.c
[ ! -e a.out ]
