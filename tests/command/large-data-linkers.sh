# Each linker leaves the whole address of a variable that lies more than 2 GB from the code.
# needs: ld.gold ld.lld ld.mold
cat > main.c <<'END'
static char own[9L << 27];
char first[9L << 27], second[9L << 27];
int main(int count, char **words) {
    own[count] = 1, first[count] = 2, second[count] = 3;
    return own[1] + first[1] + second[1] != 6;
}
END
# One variable at least is that far away, in whatever order they are placed.
for flags in -O0 -O2 '-O2 -save-temps' '-O2 -fno-pie -no-pie'; do
    for linker in bfd gold lld mold; do
        weft $flags -mcmodel=medium -fuse-ld=$linker main.c -o program
        ./program
    done
done
