# Each flag here changes how a source is read.
# gives TEXT SOURCE FLAG...: what preprocessing makes of the source.
gives() { wanted=$1; printf '%s\n' "$2" >in.c; shift 2; prints "$wanted" weft -E -P in.c "$@"; }
# needs SOURCE FLAG...: the source compiles with the last flag, and not without it.
needs() { echo "$2" >in.c; refuses error weft -c in.c ${3-}; quiet weft -c in.c ${3-} $1; }
holds() { needs "$1" "${3-} _Static_assert($2, \"\");" "${4-}"; }

mkdir late root root/usr root/usr/include data
echo late >late/a.h
echo rooted >root/usr/include/a.h
printf AB >data/bytes
printf '#define M 1\nhidden\n' >macros.h
gives '1 B' 'A B' -DA -DB -UB
gives __linux__ __linux__ -undef
gives late '#include <a.h>' -idirafter late
gives rooted '#include <a.h>' -isysroot root
echo '#embed <bytes>' | weft -E -P - --embed-dir data -std=c23 | grep -q 66
gives 1 M -imacros macros.h
gives '[' '??(' -trigraphs
gives '"out.c"' __FILE__ -fmacro-prefix-map=in=out
gives 199901L __STDC_VERSION__ --std c99
gives 1 __STRICT_ANSI__ -ansi
gives 0 __STDC_HOSTED__ -ffreestanding
gives 1 __STDC_HOSTED__ -ffreestanding -fhosted
gives A A -DA=1 -fpreprocessed
gives '1 __PIE__' '__PIC__ __PIE__' -fpic
gives '2 __PIE__' '__PIC__ __PIE__' -fPIC
gives '1 1' '__PIC__ __PIE__' -fpie
gives '2 2' '__PIC__ __PIE__' -fPIC -fPIE
gives 1 __CET__ -fcf-protection=branch
gives 2 __CET__ -fcf-protection=return
gives _REENTRANT _REENTRANT
gives 1 _REENTRANT -pthread
gives 1 A -Wp,-DA
gives 1 A -Xpreprocessor -DA

printf '#include <stddef.h>\n#define F(x) x /* note */\nint i; /* remark */\n' >in.c
weft -E -C in.c >out; has '/* remark */' out
weft -E -dD in.c >out; has '#define F(x) x' out
weft -E -dN in.c >out; grep -qx '#define F' out
weft -E -dI in.c >out; grep -qx '#include <stddef.h>' out
refuses 'not valid for C' weft -c in.c -nostdinc++ -Werror

holds -funsigned-char '(char)-1 > 0'
holds -fsigned-char '(char)-1 < 0' '' -funsigned-char
holds -fshort-enums 'sizeof(enum e) == 1' 'enum e { A };'
holds -fshort-wchar "sizeof(L'a') == 2"
needs -fno-asm 'int asm, typeof;'
needs -fasm 'typeof(1) x;' -std=c99
needs -fallow-parameterless-variadic-functions 'int f(...);'
vectors='typedef int ints __attribute__((vector_size(16))); typedef LANE other __attribute__((vector_size(16)));'
needs -flax-vector-conversions "$vectors other f(ints v) { return v; }" -DLANE=short
refuses incompatible weft -c in.c -flax-vector-conversions -DLANE=float

cat >in.c <<'END'
typedef int plain;
typedef signed int stated;
typedef stated again;
struct { int a : 2; plain b : 2; long c : 2; signed d : 2; again e : 2; int whole; } s = {-1, -1, -1, -1, -1, -1};
int main(void) { return s.a + s.b + s.c == SUM && s.d + s.e + s.whole == -3 ? 0 : 1; }
END
weft -w in.c -funsigned-bitfields -DSUM=9 && ./a.out
weft in.c -funsigned-bitfields -fsigned-bitfields -DSUM=-3 && ./a.out

echo 'inline int f(void) { return 1; }' >in.c
weft -S in.c -fgnu89-inline; has f: in.s
echo 'struct empty {};' >in.c
refuses pedantic weft -c in.c -pedantic -Werror
refuses error: weft -c in.c -pedantic-errors
quiet weft -c in.c -pedantic -w
printf 'int a = b;\nint c = d;\n' >in.c
weft -c in.c -fmax-errors=1 2>said || :
lacks "'d'" said
escape=$(printf '\033')
for flag in -fdiagnostics-color -fdiagnostics-color=always; do refuses "$escape" weft -c in.c $flag; done
