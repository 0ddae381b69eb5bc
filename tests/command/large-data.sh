# Under -mcmodel=medium a program may have more than 2 GB of data. Only a few pages of it are touched here.
cat > data.c <<'END'
char first[3L << 29], second[3L << 29];
const int table[20000] = {[19999] = 7};
END
cat > main.c <<'END'
#ifndef __code_model_medium__
#error The model has its macro.
#endif
extern char first[], second[3L << 29];
extern const int table[20000];
static char own[1L << 28];
int small = 1;
int main(int count, char **words) {
    first[(3L << 29) - 1] = 1, second[(3L << 29) - count] = 2, own[count] = 3;
    return first[(3L << 29) - count] + second[(3L << 29) - 1] + own[1] + table[20000 - count] + small != 14;
}
END
for flags in -O0 '-O2 -fno-pie -no-pie' '-O2 -save-temps -fdata-sections' '-O2 -flto'; do
    weft $flags -mcmodel=medium data.c main.c -o program
    ./program
done

weft -S -mcmodel=medium -mlarge-data-threshold=100000 data.c
has .lbss data.s
lacks .lrodata data.s
refuses "the large common symbol 'first' is not supported" weft -c -mcmodel=medium -fcommon data.c

# The last model that is named holds.
weft -S -mcmodel=medium -mcmodel=small data.c
lacks .lbss data.s
