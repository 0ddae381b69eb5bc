# A symbol that a file also names directly is not weak, so the linker looks for it in archives.
cat >in.c <<'END'
int wanted(void);
static int maybe(void) __attribute__((weakref("wanted")));
static int lone(void) __attribute__((weakref("optional")));
int main(void) { return wanted() + maybe() + lone(); }
END
weft -c in.c
nm in.o >symbols
has "U wanted" symbols
has "w optional" symbols
