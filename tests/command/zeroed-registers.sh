# -fzero-call-used-regs= and its attribute clear what they name, and nothing that is returned or passed on.
cat >in.c <<'END'
long sum(long a, long b, double c) { register long t __asm__("r10") = a; __asm__("" : "+r"(t)); return t + b + (long)c; }
END
# cleared CHOICE FLAG...: prints the registers that are cleared.
cleared() {
    choice=$1; shift
    weft -O2 -S in.c -fzero-call-used-regs=$choice "$@" -o - | sed -n 's/^	v\?[pk]\?xor[a-z]*	%\([a-z0-9]*\), %\1\(, %\1\)\?$/\1/p; s/^	\(fldz\|vzeroall\)$/\1/p' | xargs
}
vectors='xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7'
general='ecx edx esi edi r8d r9d r10d r11d'
x87='fldz fldz fldz fldz fldz fldz fldz fldz'
prints '' cleared skip
prints 'ecx edx esi edi r8d r9d' cleared all-gpr-arg
prints "$general" cleared all-gpr
prints "ecx edx esi edi r8d r9d $vectors" cleared all-arg
prints "$x87 $general $vectors xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14 xmm15" cleared all
prints "$x87 vzeroall $general" cleared all -mavx
cleared all -mavx512f | grep -q 'zmm16 .* zmm31 k0 .* k7$'
cleared all -mavx512vl | grep -q 'xmm16 .* xmm31 k0 .* k7$'
cleared used-gpr-arg | grep -q 'esi edi$'
cleared used-gpr | grep -q 'esi edi r10d$'
cleared used-arg | grep -q 'esi edi xmm0$'
cleared used | grep -q '^e.* r10d xmm0$'
refuses 'valid values are skip' weft -c in.c -fzero-call-used-regs=some

echo 'long g(long); long f(long a, long b) { return g(a + b); }' >in.c
prints 'eax ecx edx esi r8d r9d r10d r11d' cleared all-gpr
echo '__attribute__((ms_abi)) void f(void) {}' >in.c
prints 'ecx edx r8d r9d xmm0 xmm1 xmm2 xmm3' cleared all-arg
echo '__attribute__((zero_call_used_regs("skip"))) void f(void) {}' >in.c
prints '' cleared all
echo '__attribute__((zero_call_used_regs("all-gpr"))) void f(void); void f(void) {}' >in.c
prints "eax $general" cleared skip
weft -O2 --emit-ir in.c
weft -O2 -S in.wir -o - | grep -q '%r11d, %r11d'
echo '__attribute__((zero_call_used_regs("some"))) void f(void) {}' >in.c
refuses "unrecognized 'zero_call_used_regs' attribute argument 'some'" weft -c in.c

cat >results.c <<'END'
#include <stdio.h>
#define APART __attribute__((noipa))
struct mixed { long n; double d; };
struct large { long words[5]; };
typedef int four __attribute__((vector_size(16)));
APART long double extended(long double x) { return x * 2; }
APART _Complex long double both(long double x) { return __builtin_complex(x, x + 1); }
APART __int128 wide(long x) { return (__int128)x << 64 | 5; }
APART struct mixed mixed(long x) { return (struct mixed){ x, x / 2.0 }; }
APART struct large large(long x) { return (struct large){ { x, 2, 3, 4, 5 } }; }
APART four vector(four x) { return x + x; }
APART long double onward(long double (*f)(void)) { return f(); }
APART long double one(void) { return 1; }
APART int say(double x) { return printf("%g\n", x); }
int main(void) {
    printf("%Lg %Lg %ld %g %ld ", extended(2), __imag__ both(3), (long)(wide(6) >> 64), mixed(7).d, large(8).words[0]);
    printf("%d %Lg ", vector((four){ 1, 2, 3, 4 })[3], onward(one));
    say(2.5);
}
END
for flags in -O0 -O2 '-O2 -g -fPIC -fno-plt' '-O2 -flto' '-O2 -fstack-protector-all -Wa,--64'; do
    for choice in used all; do
        quiet weft $flags -fzero-call-used-regs=$choice results.c
        prints '4 4 6 3.5 8 8 1 2.5' ./a.out
    done
done
