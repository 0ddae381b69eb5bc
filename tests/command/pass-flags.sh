# Each of these flags turns off one pass, for a unit or for a function.
cat >in.c <<'END'
static int small(int x) { return x + 1; }
__attribute__((noinline)) static int reads(const int *p) { return *p; }
int f(int *p, int n) {
    for (int i = 0; i < n; i++) p[i] = small(i);
    return reads(p) + reads(p);
}
int table(int x) {
    int y = 5;
    switch (x) {
    case 0: y = 3; break; case 1: y = 9; break; case 2: y = 4; break; case 3: y = 1; break; case 4: y = 7; break;
    }
    return y * x;
}
unsigned crc(unsigned x) {
    for (int i = 0; i < 8; i++) x = x & 1 ? x >> 1 ^ 0xa001 : x >> 1;
    return x;
}
END
echo 'ATTRIBUTE void f(int *p, int n) { for (int i = 0; i < n; i++) p[i] = i; }' >one.c
ran() { weft -O2 -c one.c -ftime-report "$@" 2>&1 | tr -s ' ' '\n' >passes; }
ran -DATTRIBUTE=
mv passes all
while read -r pass flags; do
    grep -qx -- "$pass" all
    for flag in $flags; do
        ran -DATTRIBUTE= "$flag"
        ! grep -qx -- "$pass" passes || die "$flag leaves $pass on"
        ran -DATTRIBUTE="__attribute__((optimize(\"$flag\")))"
        ! grep -qx -- "$pass" passes || die "$flag in an attribute leaves $pass on"
    done
done <<'END'
scalars -fno-tree-sra
simplify -fno-tree-fre
dead-code -fno-tree-dce
dead-stores -fno-tree-dse
join-loads -fno-tree-pre
merge -fno-store-merging
sink -fno-tree-sink
ranges -fno-tree-vrp
predict -fno-guess-branch-probability
rotate -fno-tree-ch
hoist -fno-tree-loop-im -fno-move-loop-invariants
unroll -fno-peel-loops
carry -fno-predictive-commoning
widen -fno-tree-loop-ivcanon
jam -fno-loop-unroll-and-jam
reduce -fno-ivopts
vectorize -fno-tree-vectorize -fno-tree-loop-vectorize
slp -fno-tree-vectorize -fno-tree-slp-vectorize
thread -fno-thread-jumps
split -fno-split-paths
isolate -fno-isolate-erroneous-paths-dereference
if-convert -fno-if-conversion
END

ran -DATTRIBUTE= -funswitch-loops
grep -qx unswitch passes
ran -DATTRIBUTE= -O3 -fno-unswitch-loops
! grep -qx unswitch passes || die "-fno-unswitch-loops leaves unswitch on"

weft -O2 -S in.c -o plain.s
for flag in -fno-inline -fno-optimize-crc -fno-tree-switch-conversion -fno-ipa-modref -fno-ipa-pure-const; do
    weft -O2 -S in.c $flag
    ! cmp -s plain.s in.s || die "$flag changes nothing"
done

# The link does not see the flags of its units.
echo 'int small(int x) { return x + 1; } int main(int n, char **v) { return small(n); }' >main.c
weft -O2 -flto -fno-inline -c main.c
weft -flto main.o
nm a.out | grep -q small
