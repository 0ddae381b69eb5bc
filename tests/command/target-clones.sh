# `target_clones` makes a version for each target, and the loader binds the name to the best that the processor runs.
cat >model.c <<'END'
// Stands in for libgcc, with the processor that three macros describe.
__attribute__((visibility("hidden"))) unsigned __cpu_model[4], __cpu_features2[3];
__attribute__((visibility("hidden"))) int __cpu_indicator_init(void) {
    __cpu_model[2] = MODEL;
    __cpu_model[3] = FEATURES;
    __cpu_features2[2] = LEVELS;
    return 0;
}
END
cat >choice.c <<'END'
#include <stdio.h>
__attribute__((target_clones("sse4.2", "default", "arch=x86-64-v3,avx2", "arch=haswell", "popcnt"))) void f(void) {}
int main(void) {
    extern void *resolve(void) __asm__("f.resolver");
    printf("%016lx\n", (unsigned long)resolve());
}
END
weft -O2 -S choice.c
weft -c choice.s
# chooses VERSION MODEL FEATURES LEVELS
chooses() {
    weft -no-pie choice.o model.c -DMODEL=$2 -DFEATURES=$3 -DLEVELS=$4
    nm a.out >symbols
    has "$(./a.out) t f.$1" symbols
}
chooses default 0 0 0
chooses sse4_2 0 0x100 0
chooses popcnt 0 0x104 0
chooses avx2 14 0x504 0
chooses arch_haswell 13 0x504 0
chooses arch_x86_64_v3 13 0x504 2

cat >library.c <<'END'
#define CLONES __attribute__((target_clones("avx2", "popcnt", "default")))
static int calls;
CLONES int bits(unsigned x) { calls++; return __builtin_popcount(x); }
CLONES static int next(void) { static int count; return ++count; }
CLONES __attribute__((weak)) int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
int other_name(unsigned) __attribute__((alias("bits")));
int (*stored)(void) = next;
int (*address_of_bits(void))(unsigned) { return bits; }
int check(void) {
    calls = 0;
    return bits(7) == 3 && calls == 1 && next() == 1 && stored() == 2 && stored == next;
}
END
cat >main.c <<'END'
__attribute__((target_clones("avx2", "popcnt", "default"))) int bits(unsigned);
int check(void), depth(int), other_name(unsigned), (*address_of_bits(void))(unsigned);
int main(void) { return !(check() && bits(15) == 4 && other_name(1) == 1 && depth(5) == 5 && address_of_bits() == bits); }
END
for flags in -O0 '-O2 -g' '-O2 -flto -g' '-O2 -fno-pie -no-pie' '-O2 -static -fstack-protector-all' '-O2 -fPIC -fno-plt'; do
    weft $flags library.c main.c
    ./a.out || die "wrong under $flags"
done
weft -O2 -fPIC -shared library.c -o libclones.so
weft -O2 main.c ./libclones.so && ./a.out
readelf -W --dyn-syms libclones.so >symbols
grep -q 'IFUNC.* bits$' symbols
lacks bits. symbols

weft -O2 -S library.c
sed -n '/^bits.popcnt:/,/\.size/p' library.s >body; has popcntl body
sed -n '/^bits.default:/,/\.size/p' library.s >body; lacks popcnt body
weft library.s main.c && ./a.out

# Where nothing would call a resolver, the default is the function.
weft -O2 -S -mmusl library.c
lacks resolver library.s
echo '__attribute__((target_clones("avx2", "default"))) int main(void) { return 0; }' >in.c
weft --interpret in.c
