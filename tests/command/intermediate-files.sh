# -save-temps keeps what lies between the source and the output, and -H tells which headers went into it.
mkdir out
# leaves FILES FLAG...
leaves() {
    files=$1; shift
    quiet weft "$@"
    prints "$files" sh -c 'find . -name "*.[iso]" | LC_ALL=C sort | cut -c3- | xargs'
}
clean() { find . -name '*.[iso]' -delete; }

leaves 'a-hello.i a-hello.o a-hello.s' -save-temps -O2 hello.c
has '((21) * 2)' a-hello.i
for kept in a-hello.i a-hello.s a-hello.o; do
    weft $kept -o again
    prints '42 5' ./again
done
weft -O2 -S hello.c -o - | cmp - a-hello.s
clean
leaves 'out/x.i out/x.o out/x.s' -save-temps=obj -c hello.c -o out/x.o; clean
leaves 'out/x.o x.i x.s' -save-temps=cwd -c hello.c -o out/x.o; clean
leaves 'hello.i hello.s' -save-temps -S hello.c; clean
leaves '' -save-temps -E hello.c -o out/text
leaves 'out/p-hello.i out/p-hello.o out/p-hello.s' -save-temps -O2 -flto hello.c -o out/p; clean
printf '#define N 5\n.long N\n' >data.S
leaves 'data.o data.s' -save-temps -c data.S
has '.long 5' data.s
refuses 'is the same as output file' weft -save-temps -c data.S data.s
refuses 'valid values are cwd, obj' weft -save-temps=here hello.c

# A unit that fails still leaves its text, and each message comes once.
printf '#warning once\nint x = ;\n' >bad.c
! weft -save-temps -c bad.c 2>said
has 'int x = ;' bad.i
prints 1 grep -c 'warning: ' said

printf '#include "outer.h"\n#include "guarded.h"\n#include "twice.h"\n#include "twice.h"\n' >in.c
echo '#include "guarded.h"' >outer.h
printf '#ifndef G\n#define G\n#endif\n' >guarded.h
echo >twice.h
echo '#pragma once' >forced.h
cat >expected <<'END'
. outer.h
.. guarded.h
. twice.h
. twice.h
Multiple include guards may be useful for:
outer.h
END
for flags in '-H -c' '-H -E' '-H -M' '--trace-includes -save-temps -c'; do
    weft $flags -include forced.h in.c >/dev/null 2>said
    diff expected said
done
