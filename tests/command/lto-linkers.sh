# -flto works with each linker, and takes from an archive only the members that the program needs.
# needs: ld.gold ld.lld ld.mold
echo 'int next(int); int main(void) { return next(-1); }' >main.c
echo 'int next(int x) { return x + 1; }' >next.c
echo 'void _exit(int); __attribute__((constructor)) void unwanted(void) { _exit(3); }' >unwanted.c
echo 'int small(int x) { return x & 7; }' >small.c
echo 'int small(int); void absent(void); int main(int n, char **v) { if (small(n) > 7) absent(); }' >dead.c
echo 'int small(int); void absent(void); int main(int n, char **v) { if (small(n) > 6) absent(); }' >live.c
weft -O2 -flto -c main.c next.c unwanted.c small.c dead.c live.c
ar rcs 'lib some.a' unwanted.o next.o
for linker in bfd gold lld mold; do
    quiet weft -flto -fuse-ld=$linker main.o 'lib some.a' -o program
    ./program
    nm program >symbols
    lacks ' next' symbols

    # A reference that optimization removes need not be defined, but any other must be.
    quiet weft -flto -fuse-ld=$linker dead.o small.o -o program
    ./program
    refuses absent weft -flto -fuse-ld=$linker live.o small.o -o program
    cp next.o again.o
    refuses next weft -flto -fuse-ld=$linker main.o next.o again.o -o program
done
