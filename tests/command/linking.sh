for mode in -static -static-pie "-fno-pie -no-pie" "-pthread -rdynamic -s" "-static-libgcc -z now" -fuse-ld=bfd; do
    quiet weft hello.c $mode -o program
    prints "42 5" ./program
done

echo 'int base = 40; int answer(void) { return base + 2; }' >answer.c
echo 'int answer(void); int main(void) { return answer() != 42; }' >main.c
weft -O2 -fPIC -shared answer.c -Wl,-soname -Wl,libanswer.so -o libanswer.so
weft main.c -L . -lanswer -Xlinker -rpath -Xlinker "$PWD"
./a.out
weft -c answer.c main.c
ar rc libarchive.a answer.o
weft main.o libarchive.a
./a.out
weft -r main.o answer.o -o both.o
weft both.o
./a.out
refuses "undefined reference" weft main.c -o incomplete
[ ! -e incomplete ]

readelf -lW a.out >segments
grep -q 'GNU_STACK.* RW ' segments

cat >answer.S <<'END'
#define VALUE 42
# The assembler's own comment, with an apostrophe.
    .globl answer
answer: mov $VALUE, %eax
    ret
    .section .note.GNU-stack, "", @progbits
END
quiet weft main.c answer.S
./a.out

# No other compiler is needed, and nothing is left in the temporary folder.
mkdir tools scratch
ln -s "$(command -v ld)" "$(command -v as)" tools/
env PATH="$PWD/tools" TMPDIR="$PWD/scratch" "$WEFT" main.c answer.S
rmdir scratch

# Response files, and a command too long for the linker's own.
printf '%s\n' "main.o -o 'with space'" @more >arguments
{ echo answer.o; repeat 20000 '-L/no/such/%d\n'; } >more
weft @arguments
"./with space"
echo @loop >loop
refuses "too many response files" weft @loop
