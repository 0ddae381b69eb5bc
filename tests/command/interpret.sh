# --interpret runs the IR as lowered and after each pass, and says which promise breaks, where and when.
prints "42 5" weft -O2 --interpret hello.c
[ ! -e a.out ] || die "a program was written"

cat >restrict.c <<'END'
void add(int *restrict to, const int *from) {
    to[0] += 1;
    to[1] += from[0];
}
int main(void) {
    int numbers[3] = {0};
    add(numbers, numbers + OFFSET);
}
END
quiet weft -O2 --interpret restrict.c -DOFFSET=2
refuses "restrict.c:3:" weft -O2 --interpret restrict.c -DOFFSET=0
refuses "as lowered: undefined behaviour: access that breaks 'restrict' or 'malloc' in 'add'" \
    weft -O2 --interpret restrict.c -DOFFSET=0

cat >pun.c <<'END'
static int bits(int *number) { return *number; }
int main(void) { float zero = 0; return bits((int *)&zero); }
END
refuses "load that breaks its alias tag in 'bits'" weft -O2 --interpret pun.c
quiet weft -O2 --interpret pun.c -fno-strict-aliasing

echo 'int main(void) { int *p; { int x = 0; p = &x; } return *p; }' >dangling.c
refuses "life is over" weft -O2 -w --interpret dangling.c

# The result depends on the frame that a slot is in, which inlining changes.
cat >frames.c <<'END'
static long place(void) { char local; return (long)&local; }
int main(void) { return place() != place(); }
END
refuses "after 'inline' on 'main': exit with status 1 in 'main', instead of exit with status 0" \
    weft -O2 -w --interpret frames.c

echo 'int main(void) { return 3; }' >three.c
refuses "the program fails: exit with status 3" weft --interpret three.c
echo 'int main(void) { for (;;); }' >endless.c
refuses "cannot be interpreted: too many steps" weft --interpret=1000 endless.c
echo 'int fork(void); int main(void) { return fork(); }' >fork.c
refuses "cannot be interpreted: the function 'fork'" weft --interpret fork.c

weft -O2 --emit-ir hello.c
prints "42 5" weft --interpret hello.wir
echo 'int x;' >none.c
refuses "defines 'main'" weft --interpret none.c
refuses "exactly one input" weft --interpret hello.c three.c
refuses "writes no file" weft --interpret -c hello.c
