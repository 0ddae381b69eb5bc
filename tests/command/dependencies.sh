mkdir 'my dir' out
# needs: make
echo '#define N 1' >'my dir/a$b #1.h'
printf '#include <stddef.h>\n#include <errno.h>\n#include "my dir/a$b #1.h"\nint n = N;\n' >in.c
header='my\ dir/a$$b\ \#1.h'

prints "in.o: in.c $header" weft -MM in.c
prints "a\$ b\$\$: in.c $header
$header:" weft -MM -MP -MT 'a$' -MQ 'b$' in.c
weft -MMD -c in.c -o out/x.o
prints "out/x.o: in.c $header" cat out/x.d
weft -Wp,-MMD,deps,-DUNUSED -c in.c
prints "in.o: in.c $header" cat deps
quiet weft -MD -MF /dev/null -c in.c

# Every file that is named exists, so make finds the object up to date.
weft -MD -c in.c
has /errno.h in.d
printf 'include in.d\nin.o:\n\tfalse\n' >Makefile
make -q in.o

echo '#include "generated.h"' >later.c
prints "later.o: later.c generated.h" weft -MM -MG later.c
refuses "generated.h: No such file" weft -MD -c later.c
[ ! -e later.d ]
