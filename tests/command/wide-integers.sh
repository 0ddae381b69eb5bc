# A wide `_BitInt`: the size of code and frames, the ABI, `-ftrapv`, debugging information and coverage.

# The code does not grow with the width.
cat >operations.c <<'END'
typedef _BitInt(WIDTH) wide;
wide all(wide a, wide b, double d, int n) { return (a * b / (a - 1) % ~b << n) + (wide)d + (a < b) + (wide)(float)a; }
END
for width in 4000 65535; do
    quiet weft -std=c23 -O2 -Wall -Wextra -DWIDTH=$width -c operations.c -o $width.o
done
code() { size -A "$1" | awk '$1 == ".text" { print $2 }'; }
[ "$(code 65535.o)" -lt $(($(code 4000.o) * 5 / 4)) ] || die "the code grows with the width"

# Statements share the room for their intermediate values.
{
    echo 'unsigned _BitInt(65535) x; int main(void) {'
    repeat 100 'x = x + %d + 1;\n'
    echo 'return x != 5050; }'
} >statements.c
quiet weft -std=c23 statements.c -o statements
(ulimit -s 512 && ./statements)

# The ABI passes one in memory, exactly as it does a structure of its limbs.
cat >limbs.c <<'END'
struct limbs { unsigned long limb[3]; };
struct limbs twice(int, struct limbs, int);
int main(void) {
    struct limbs result = twice(1, (struct limbs){{1ul << 63, 2, 0xabcd03}}, 4);
    return result.limb[0] != 5 || result.limb[1] != 5 || (result.limb[2] & 0x7f) != 6;
}
END
echo '_BitInt(135) twice(int a, _BitInt(135) w, int b) { return a + 2 * w + b; }' >twice.c
quiet weft -std=c23 -O2 -c twice.c
gcc limbs.c twice.o -o limbs
./limbs

echo 'int main(int count, char **) { _BitInt(200) w = count; return (w << 198) * 2 < 0; }' >trap.c
quiet weft -std=c23 -O2 -ftrapv trap.c -o trap
status=0
./trap || status=$?
[ $status = 134 ] || die "an overflow under -ftrapv ended with $status"

echo 'struct { _BitInt(400) field : 300; } record;' >described.c
quiet weft -std=c23 -g -c described.c
readelf --debug-dump=info described.o >info
has '_BitInt(400)' info
grep -q 'DW_AT_bit_size *: 300' info || die "the width of the bit-field is missing"

# The loops over limbs are not the source's, so coverage and profiles do not count them.
cat >counted.c <<'END'
int main(int count, char **) {
    _BitInt(300) w = count;
    for (int i = 0; i < 3; i++)
        w = w * 7 / 3;
    return w != 9;
}
END
quiet weft -std=c23 --coverage -c counted.c
weft --coverage counted.o -o counted
./counted
gcov -t counted.c >counts
has ' 3:    4:' counts
has ' 1:    5:' counts
rm counted.gcda
quiet weft -std=c23 -O2 -fprofile-generate -c counted.c
weft -fprofile-generate counted.o -o counted
./counted
quiet weft -std=c23 -O2 -fprofile-use -c counted.c
