# A module's text names its target, and each function its features.
cat >in.c <<'END'
int plain(unsigned x) { return __builtin_popcount(x); }
__attribute__((target("ssse3,aes"))) int more(unsigned x) { return x; }
__attribute__((target("arch=x86-64"))) int less(unsigned x) { return __builtin_popcount(x) + 1; }
END
weft --emit-ir in.c -mbmi -o in.wir
has 'target x86_64_linux' in.wir
grep -q '@plain(.* features "bmi" {' in.wir
grep -q '@more(.* features "sse3,ssse3,bmi,aes" {' in.wir
grep -q '@less(.* exact_features {' in.wir

# The command line adds to them, unless they are exact.
weft -O2 -S in.wir -mpopcnt
sed -n '/^plain:/,/\.size/p' in.s >plain
sed -n '/^less:/,/\.size/p' in.s >less
has popcnt plain
lacks popcnt less

sed '/^target/d' in.wir >default.wir
weft -O2 -S default.wir -mpopcnt -o - | sed 's/default\.wir/in.wir/' | cmp in.s -
sed 's/x86_64_linux/vax/' in.wir >other.wir
refuses 'other.wir:2:8: error: this release has no target `vax`' weft -c other.wir
sed 's/"bmi"/"bmi,sve"/' in.wir >other.wir
refuses 'the target has no feature `sve`' weft -c other.wir

# Across units, a body goes only where all its features are.
echo 'int count(unsigned x) { return __builtin_popcount(x); }' >callee.c
echo 'int count(unsigned); int main(int n, char **v) { return count(n); }' >caller.c
calls_are_left() {
    weft -O2 -flto -c callee.c $1
    weft -O2 -flto -c caller.c $2
    weft -flto callee.o caller.o -o program
    nm program >symbols
    grep -q ' count$' symbols
}
calls_are_left -msse4.1 -mssse3
if calls_are_left -mssse3 -msse4.1; then exit 1; fi
