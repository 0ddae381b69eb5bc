# The flags that ask for counters, choose the functions that get them, and place their files.
mkdir src obj
cat >src/helper.h <<'.'
static inline int from_header(int x) { return x + 1; }
.
cat >src/main.c <<'.'
#include "helper.h"
__attribute__((no_profile_instrument_function)) static int exempt(int x) { return x - 1; }
int main(int count, char **words) { return exempt(from_header(count)) - 1; }
.
# built FLAG...: compiles, links and runs afresh.
built() {
    find . -name '*.gc??' -delete
    quiet weft -c src/main.c -o obj/unit.o "$@"
    quiet weft obj/unit.o -o program "$@"
    ./program
}

for flag in --coverage -coverage; do built $flag; test -f obj/unit.gcno; test -f obj/unit.gcda; done
built -fprofile-arcs; test ! -f obj/unit.gcno; test -f obj/unit.gcda
built -ftest-coverage; test -f obj/unit.gcno; test ! -f obj/unit.gcda
built -fprofile-arcs -fno-profile-arcs; test ! -f obj/unit.gcda
built -fprofile-generate; test -f obj/unit.gcda; nm obj/unit.o | grep -q __gcov_indirect_call
built -fprofile-generate -fno-profile-values; nm obj/unit.o >symbols; lacks __gcov_indirect_call symbols

# A link names the files after both the program and the source.
weft --coverage src/main.c -o obj/tool; obj/tool; test -f obj/tool-main.gcno; test -f obj/tool-main.gcda

flat=$(echo "$PWD/obj/unit.gcda" | tr / '#')
built -fprofile-generate=first; test -f "first/$flat"
built --coverage -fprofile-dir=second; test -f "second/$flat"; test -f obj/unit.gcno
built --coverage -fprofile-dir=third -fprofile-prefix-path="$PWD"; test -f 'third/obj#unit.gcda'
built --coverage -fprofile-note=elsewhere.gcno; test -f elsewhere.gcno; test ! -f obj/unit.gcno

# noted FLAG...: the names in the notes.
noted() { built --coverage "$@"; tr '\0' '\n' <obj/unit.gcno >names; }
noted; grep -aq '^src/main.c$' names; has from_header names; lacks exempt names
noted -fprofile-abs-path; has "$PWD/src/main.c" names
noted -fprofile-prefix-map=src=moved; has moved/main.c names
noted -ffile-prefix-map=src=moved; has moved/main.c names
noted '-fprofile-filter-files=nothing;\.h$'; has from_header names; lacks main.c names
noted '-fprofile-exclude-files=\.h$'; lacks from_header names; has main.c names
refuses "invalid regular expression '('" weft -c src/main.c --coverage '-fprofile-filter-files=('

# Threads get atomic counters, unless the command says otherwise.
weft -S src/main.c --coverage -o plain.s; lacks lock plain.s
weft -S src/main.c --coverage -pthread -o threads.s; has lock threads.s
weft -S src/main.c --coverage -fprofile-update=atomic -o atomic.s; has lock atomic.s
weft -S src/main.c --coverage -pthread -fprofile-update=single -o single.s; lacks lock single.s

# The notes and the object are the same every time, and a failed compilation leaves no notes.
built --coverage; cp obj/unit.gcno notes; cp obj/unit.o object
built --coverage; cmp obj/unit.gcno notes; cmp obj/unit.o object
echo 'void never(void) __attribute__((error("no"))); void f(void) { never(); }' >bad.c
refuses 'declared with attribute error' weft --coverage -c bad.c; test ! -f bad.gcno
