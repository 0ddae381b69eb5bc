# Which file an include means.
flat() { weft -E -P "$@" | tr -d ' \n'; }
mkdir first second private
printf 'first\n#include_next <name.h>\n' >first/name.h
echo second >second/name.h
echo '#include "name.h"' >in.c

# A folder is searched once where the two lists meet, and once within each.
prints firstsecond flat -iquote first -Ifirst -Isecond in.c
prints firstsecond flat -iquote first -iquote ./first -Isecond in.c
prints firstsecond flat -iquote first -isystem first -isystem second in.c

# #import reads nothing that has been read, and nothing is read again after it.
echo once >once.h
printf '#include "once.h"\n#import "once.h"\n#include "once.h"\n' >in.c
prints once flat -w in.c

# A rule without system headers does not need them.
printf '#include <absent.h>\n#include "once.h"\n' >in.c
prints "in.o: in.c once.h" weft -MM in.c
prints "in.o: in.c once.h" weft -MM -MG in.c
refuses absent.h weft -M in.c
refuses absent.h weft -MMD -c in.c

# A precompiled header is found where its header is not, and before a namesake later on the path.
echo '#define ANSWER 42' >first/all.h
echo '#define ANSWER 7' >second/all.h
weft -c first/all.h -o private/all.h.gch
echo ANSWER >in.c
prints 42 flat -Iprivate -Isecond -include all.h in.c
printf '#include "all.h"\nANSWER\n' >in.c
prints 42 flat -Iprivate -Isecond in.c
prints 42 flat -isystem private -isystem second in.c
mkdir -p several/all.h.gch
echo 'made by another compiler' >several/all.h.gch/a
cp private/all.h.gch several/all.h.gch/b
prints 42 flat -Iseveral -Isecond in.c
echo 'made by another compiler' >private/all.h.gch
prints 7 flat -Iprivate -Isecond in.c
