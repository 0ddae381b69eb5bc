# What autoconf, libtool, CMake and Meson ask.
weft --version >out
has "Free Software Foundation" out
lacks clang out
weft -v 2>out
grep -q '^gcc version 12\.2\.0' out
prints 1 grep -c ' version ' out
weft -v --help >out 2>/dev/null
has -fwrapv out
weft -v hello.c 2>out
has '#include <...> search starts here:' out
has 'End of search list.' out
grep -q '^ ld .* -L/usr/lib' out
weft -### hello.c -o never 2>out
[ ! -e never ]

prints x86_64-linux-gnu weft -dumpmachine
prints x86_64-linux-gnu weft --print-multiarch
prints 12 weft -dumpversion
prints 12.2.0 weft -dumpfullversion -dumpversion
prints ld weft -print-prog-name=ld
prints ../lib weft -O2 -print-multi-os-directory
prints libabsent.a weft -print-file-name=libabsent.a
[ -f "$(weft -print-libgcc-file-name)" ]
weft --print-search-dirs | grep -q '^libraries: =/'
weft -Wl,--version >out
has "GNU ld" out
for flag in -V -qversion -version '-?'; do refuses "unrecognized" weft "$flag"; done

weft -E -dM - </dev/null >out
has '#define __GNUC__ 12' out
has '#define __PIE__ 2' out
has '#define __WEFT__ 1' out
weft -E -dM -O2 -fPIC -std=c11 -fgnuc-version=7.5 -funsigned-char - </dev/null >out
for line in '__GNUC__ 7' '__OPTIMIZE__ 1' '__PIC__ 2' '__STDC_VERSION__ 201112L' __CHAR_UNSIGNED__; do has "$line" out; done
lacks __PIE__ out

# A freestanding build can ask for the compiler's own headers.
echo '#include <stddef.h>' >own.c
refuses "stddef.h" weft -nostdinc -c own.c
quiet weft -nostdinc -isystem "$(weft -print-file-name=include)" -c own.c
