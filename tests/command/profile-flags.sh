# Where -fprofile-use finds a profile, and what it says of one that is missing, stale or damaged.
cat >unit.c <<'.'
#include <stdio.h>
__attribute__((noinline)) int busy(int x) { return x % 7 ? x : -x; }
int idle(int x) { return x / 10; }
int main(int count, char **words) {
    long sum = 0;
    for (int i = 0; i < 10000; i++) sum += busy(i);
    if (count > 1) printf("%s %d\n", words[1], idle(count * 100));
    printf("%ld\n", sum);
}
.
# train FLAG...
train() { quiet weft -O2 -c unit.c "$@"; quiet weft unit.o -o trained "$@"; ./trained >expected; }
# section NAME: that of a function in unit.o.
section() { objdump -t unit.o | awk -v name="$1" '$NF == name { print $(NF - 2) }'; }
# right: the object links without libgcov, and prints what it should, also where training never went.
right() { quiet weft unit.o -o program; ./program | cmp - expected; [ "$(./program word | head -1)" = "word 20" ]; }
# warns TEXT FLAG...
warns() { text=$1; shift; weft -O2 -c unit.c "$@" 2>warnings; grep -qF -- "$text" warnings; right; }

train -fprofile-generate
for flag in -fprofile-use -fbranch-probabilities -fprofile-use=unit.gcda "-fprofile-use -fprofile-correction -fvpt"; do
    quiet weft -O2 -c unit.c $flag
    [ "$(section busy) $(section idle) $(section main.cold)" = ".text.hot .text.unlikely .text.unlikely" ]
    right
done
quiet weft -O2 -c unit.c -fprofile-use -fprofile-partial-training; [ "$(section busy) $(section idle)" = ".text.hot .text" ]
quiet weft -O2 -c unit.c -fprofile-use -fno-reorder-blocks-and-partition; [ -z "$(section main.cold)" ]; right
quiet weft -O2 -c unit.c -fprofile-use -fno-profile-use; [ "$(section busy)" = .text ]
quiet weft -O2 -c unit.c -fprofile-use -ffunction-sections; [ "$(section main.cold)" = .text.unlikely.main ]; right
for level in -O0 -O1 -Os -O3; do quiet weft $level -c unit.c -fprofile-use; right; done

# The counts are in the IR's text, and reach a link.
weft -O2 -fprofile-use --emit-ir unit.c -o unit.wir; grep -q '@busy.* calls 10000 ' unit.wir
quiet weft -O2 -c unit.wir -o unit.o; [ "$(section busy)" = .text.hot ]; right
quiet weft -O2 -flto -fprofile-use -c unit.c; quiet weft -O2 -flto -fprofile-use unit.o -o linked
nm linked | grep -q 'main\.cold'; ./linked | cmp - expected

# One function may do without either.
mkdir own
sed 's/^int main/__attribute__((optimize("-fno-reorder-blocks-and-partition", "-fno-vpt"))) &/' unit.c >own/unit.c
quiet weft -O2 -c own/unit.c -fprofile-use -freorder-blocks-and-partition; [ -z "$(section main.cold)" ]; right

# A comment leaves the profile good. A new branch spoils it for that function alone.
cp unit.c original.c
sed -i '1i /* Two more\n lines. */' unit.c; quiet weft -O2 -c unit.c -fprofile-use
sed -i 's|return x / 10;|if (x < 0) return 0; return x / 10;|' unit.c
warns "function 'idle' does not match its profile data [-Wcoverage-mismatch]" -fprofile-use
[ "$(section busy) $(section idle)" = ".text.hot .text" ]
quiet weft -O2 -c unit.c -fprofile-use -Wno-coverage-mismatch
cp original.c unit.c; echo 'int added(void) { return 1; }' >>unit.c
warns "profile for function 'added' not found in profile data [-Wmissing-profile]" -fprofile-use
cp original.c unit.c

mv unit.gcda good
warns "unit.gcda' profile count data file not found [-Wmissing-profile]" -fprofile-use
head -c 50 good >unit.gcda; refuses "unit.gcda' is damaged: it ends too soon" weft -O2 -c unit.c -fprofile-use
: >unit.gcda; refuses "is damaged" weft -O2 -c unit.c -fprofile-use
cp unit.c unit.gcda; refuses "it is not a gcov data file" weft -O2 -c unit.c -fprofile-use
rm unit.gcda; mkdir unit.gcda; refuses "unit.gcda: Is a directory" weft -O2 -c unit.c -fprofile-use; rmdir unit.gcda

gcc -O2 -fprofile-generate -c unit.c; gcc -fprofile-generate unit.o -o trained; ./trained >expected
warns "another compiler built [-Wcoverage-mismatch]" -fprofile-use
rm unit.gcda

train -fprofile-generate=folder
quiet weft -O2 -c unit.c -fprofile-use=folder; [ "$(section busy)" = .text.hot ]
quiet weft -O2 -c unit.c -fprofile-use -fprofile-dir=folder; [ "$(section busy)" = .text.hot ]
refuses "missing path of the profile" weft -c unit.c -fprofile-use=
