# --explain prints ranges, their reasons, relations and the optimizer's remarks, and by itself makes no file.
cp "$PROJECT/examples/lookup.c" .
weft -O2 --explain=lookup.c:9 >told
for line in "index: [31, 88]" "because n <= 57 after line 7" "because index = n + 31 on line 8" \
    "branch always goes one way [ranges]"; do
    has "$line" told
done
prints "hello.c lookup.c told" sh -c 'echo $(ls -A)'
weft -O2 -g -c lookup.c --explain=./lookup.c:9 >again
cmp told again
[ -s lookup.o ]

cat >search.c <<'END'
static int middle(int low, int high, double *weights) {
    if (low >= high || !weights) return -1;
    int mid = low + (high - low) / 2;
    if (low > high) return mid;
    return weights[mid] > 0 ? low : high;
}
END
weft --explain=search.c:5 >told
for line in "weights: not null" "low < high after line 2" "mid < high by inference" "the level is -O0"; do
    has "$line" told
done
sed -i '4s/) return/)\n return/' search.c
weft -O2 --explain=search.c:5 >told
has "No execution gets here." told

refuses "no code comes from that line" weft --explain=lookup.c:1
refuses "no such file was read" weft --explain=other.c:3 lookup.c
refuses "takes FILE:LINE" weft --explain=lookup.c
refuses "cannot be used with '-E'" weft -E --explain=lookup.c:9
