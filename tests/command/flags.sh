# A flag is accepted in silence, or refused; probes must come out as they do with GCC.
echo 'int main(void) { return 0; }' >in.c
quiet weft -c in.c -g -O2 -ffile-prefix-map=a=b -fstack-protector-strong -Wformat -Werror=format-security -Wdate-time \
    -D_FORTIFY_SOURCE=2 -flto=auto -ffat-lto-objects -fstack-clash-protection -fcf-protection -fexceptions \
    -fasynchronous-unwind-tables -grecord-gcc-switches -march=x86-64-v2 -mtune=generic -m64 -pipe -gdwarf-4 \
    -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -Wall -Wextra -Wformat=2 -Wvla-larger-than=1KiB -Werror \
    -Wno-such-thing -fno-rtti -fno-ident -fmax-errors=3 -funroll-loops -fno-sanitize=all -fwhole-program -mno-avx2 -march=native \
    -fexcess-precision=standard --param ssp-buffer-size=4 --param=fp-moves=3 -Wa,--noexecstack -Wl,-z,relro -lm

for flag in -fbogus -fno-bogus -mbogus -Wcomma -Werror=unguarded-availability-new -std=c42 --param=bogus=1 -gbogus \
    -Werror=unknown-warning-option -fvisibility=secret --bogus; do
    refuses "unrecognized command-line option" weft -c in.c $flag
done
for flag in -fsanitize=hwaddress -fopenacc -m32 -mamx-tile -mavx512fp16 -mcmodel=kernel -mfpmath=387 -fanalyzer \
    -mindirect-branch=thunk -fexec-charset=latin1; do
    refuses "'$flag' is not supported" weft -c in.c $flag
done
refuses "bad value" weft -c in.c -march=armv8-a+crc
refuses "did you mean '-fno-strict-aliasing'" weft -c in.c -fno-strict-alaising
refuses "did you mean '-Werror=uninitialized'" weft -c in.c -Werror=uninitialised
refuses "did you mean '-fvisibility=hidden'" weft -c in.c -fvisibilty=hidden
refuses "did you mean '-pthread'" weft -c in.c -ptread
refuses "missing argument to '-o'" weft -c in.c -o
refuses "not valid for C" weft -c in.c -Werror -Wnon-virtual-dtor
refuses "there is no pass" weft -c in.c --passes=bogus

echo '#warning look' >warns.c
weft -c warns.c 2>out
has "warning: #warning look [-Wcpp]" out
quiet weft -c warns.c -w -Werror
quiet weft -c warns.c -Wno-cpp
weft -c warns.c -Werror -Wno-error=cpp 2>/dev/null
rm warns.o
refuses "[-Werror=cpp]" weft -c warns.c -Werror
[ ! -e warns.o ]

echo '__FILE__ __DATE__ A B' >names.c
echo '#define A 1' >a.h
printf '#define B 2\nhidden\n' >b.h
prints '"src/names.c" "Jan  2 1970" 1 2' env SOURCE_DATE_EPOCH=86400 "$WEFT" -E -P -include a.h -imacros b.h \
    -fmacro-prefix-map="$PWD=src" "$PWD/names.c"

weft -O2 -c hello.c -ftime-report --stats --fuel=3 2>out
has "front end" out
