# needs: dpkg
# tests/glibc names every public inline function and function-like macro in the headers of glibc 2.36.
# Another version has other names: those that the programs lack are then listed, and are no failure.
export LC_ALL=C
dpkg -L libc6-dev >owned

# The three that are left out hold only an #error on x86-64.
sed -nE 's,^/usr/include/(x86_64-linux-gnu/)?(((sys|arpa|netinet|net)/)?[^/]*\.h)$,#include <\2>,p' owned |
    grep -vE '<(regexp|sys/elf|sys/vm86)\.h>' >all.c

for flags in -O0 -O2 '-O2 -D_FORTIFY_SOURCE=3'; do
    gcc -w -D_GNU_SOURCE $flags -E -dD all.c >all.i
    awk '/^# [0-9]/ { file = $3 } /^#define [A-Za-z0-9_]*\(/ { sub(/\(.*/, "", $2); print file, $2 }' all.i | tr -d '"'
    # In this listing, an F after the place marks a definition.
    gcc -w -D_GNU_SOURCE $flags -fsyntax-only -aux-info functions all.c
    sed -nE 's,^/\* ([^:]*):[0-9]*:.F \*/ [^(]*[ *]([A-Za-z0-9_]+) \(.*,\1 \2,p' functions
done >places

# A name that begins with an underscore is the library's own, and is reached through the public ones.
awk 'NR == FNR { owned[$0]; next } $1 in owned && $2 !~ /^_/ { print $2 }' owned places | sort -u >wanted
for name in error memcpy FD_SET; do grep -qx $name wanted || die "$name was not found in the headers"; done

# Comments, strings and conditions do not count as uses.
cat "$PROJECT"/tests/glibc/*.c | gcc -w -fpreprocessed -dD -E -P -x c - | grep -vE '^#(if|include)' |
    sed -E 's/"[^"]*"//g' | tr -cs 'A-Za-z0-9_' '\n' | sort -u >used
comm -23 wanted used >missing
cat missing
[ "$(getconf GNU_LIBC_VERSION)" != 'glibc 2.36' ] || [ ! -s missing ] || die "not in tests/glibc:" $(cat missing)
