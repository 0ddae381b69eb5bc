# The attributes noinit and persistent choose a section, for the variables that suit it.

cat >placed.c <<'END'
__attribute__((noinit)) int scratch;
__attribute__((persistent)) int boots = 0;
extern int declared __attribute__((noinit));
int declared;
int main(void) {
    static volatile int own __attribute__((noinit));
    own = scratch = declared = 1;
    return boots + own - 1;
}
END
quiet weft -O2 -fcommon -c placed.c
objdump -t placed.o >symbols
prints 3 grep -c 'O \.noinit' symbols
grep -q 'O \.persistent.* boots$' symbols
weft placed.o -o placed
./placed

cat >unsuited.c <<'END'
__attribute__((noinit)) int filled = 1;
__attribute__((persistent)) int empty;
__attribute__((persistent)) const int fixed = 1;
__attribute__((noinit)) _Thread_local int private;
__attribute__((section("mine"), noinit)) int elsewhere;
__attribute__((noinit)) void function(void) {}
END
weft -c unsuited.c 2>said
prints 6 grep -c 'warning: ignoring' said
objdump -t unsuited.o >symbols
lacks .noinit symbols
lacks .persistent symbols

echo 'void f(void) { __attribute__((noinit)) int automatic; }' >local.c
refuses 'cannot be specified for local variables' weft -c local.c
