# -g names the function, the line and the inlined calls of every address, by every route to an object.
# needs: gdb
mkdir sub
cat >sub/sum.h <<'END'
extern volatile int last;
static inline int square(int x) {
    last = x;
    return x * x;
}
int sum(int n);
END
cat >sum.c <<'END'
#include "sub/sum.h"
volatile int last;
__attribute__((noipa)) int sum(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        if (i == 2)
            continue;
        total += square(i);
    }
    last = total;
    return total + n;
}
END
cat >main.c <<'END'
#include "sub/sum.h"
static __attribute__((cold, noinline)) int rarely(int n) {
    return sum(n) + 1;
}
int main(void) {
    int count = last + 4;
    int result = rarely(count);
    last = count;
    return result != 15;
}
END
debug() { gdb -nx -batch "$@" ./program >session 2>&1; }
# The sections that are loaded, with their relocations.
code() { objdump -drs "$1" | awk '/^Contents of section/ { on = $4 !~ /debug|weft/ } /^Disassembly/ { on = 1 } on && NF'; }

for route in -pipe -Wa,--warn -ffunction-sections -gdwarf-4 -gdwarf-2 -fno-asynchronous-unwind-tables -flto \
    '-Wa,--warn -fno-asynchronous-unwind-tables' '-flto -Wa,--warn'; do
    quiet weft -g $route sum.c main.c -o program
    debug -ex 'break sum' -ex run -ex next -ex next -ex next -ex step -ex backtrace -ex 'break sum.c:7' -ex continue \
        -ex 'print i' -ex 'break sum.c:12' -ex continue -ex 'print total'
    has 'Breakpoint 1, sum (n=4) at sum.c:4' session
    has 'square (x=0) at sub/sum.h:3' session
    has 'in sum (n=4) at sum.c:8' session
    has 'in main () at main.c:7' session
    has '$1 = 2' session
    has '$2 = 10' session

    quiet weft -g -O2 $route sum.c main.c -o program
    quiet readelf --debug-dump=info,Ranges,loc,decodedline,frames program >listing
    debug -ex 'break sum.h:3' -ex run -ex continue -ex continue -ex backtrace -ex 'frame 3' -ex 'print count'
    sed -i "s|$PWD/||" session
    has '#0  square (x=3) at sub/sum.h:3' session
    has '#1  sum (n=4) at sum.c:8' session
    has ') at main.c:3' session
    has '$1 = 4' session

    for level in -O0 -O2; do
        weft $level $route -g0 -c sum.c -o plain.o
        weft $level $route -g -c sum.c -o described.o
        code plain.o >plain
        code described.o | cmp - plain
    done
done

# Objects remember -g for the link, beside others that had none.
weft -O2 -flto -g -c sum.c
weft -O2 -flto -c main.c
quiet weft -flto sum.o main.o -o program
debug -ex 'break sum' -ex run
has 'sum (n=4)' session
printf 'damage' >junk
objcopy --update-section .weft.debug=junk sum.o
weft -flto sum.o main.o -o program 2>said
has 'sum.o: the debugging information is damaged' said
./program

# Levels and versions.
entries() { weft -O2 "$@" -c sum.c && readelf --debug-dump=info sum.o >listing; }
entries -g1
has DW_TAG_inlined_subroutine listing
has ': last' listing
lacks DW_TAG_formal_parameter listing
lacks DW_TAG_base_type listing
for flags in -g -g2 -g3 -ggdb '-g1 -g' '-g0 -gdwarf-5'; do
    entries $flags
    has DW_TAG_formal_parameter listing
    grep -q 'Version: *5' listing
done
entries -gdwarf-3
grep -q 'Version: *3' listing
entries -g -g0
[ ! -s listing ]
printf '#define LIMIT 3\n#define TWICE(x) (2 * (x))\n#define EMPTY\n' >sub/macros.h
printf '#include "sub/macros.h"\nint main(void) {\n    return LIMIT - 3;\n}\n#undef LIMIT\n#define LIMIT 4\n' >macros.c
for route in -pipe -gdwarf-4 -Wa,--warn; do
    quiet weft -g3 $route -DGIVEN=10 macros.c -o program
    debug -ex 'break main' -ex run -ex 'print TWICE(LIMIT) + GIVEN EMPTY' -ex 'info macro TWICE'
    has '$1 = 16' session
    has 'sub/macros.h:2' session
done
refuses 'DWARF version 6 is not supported' weft -gdwarf-6 -c sum.c
quiet weft -g -O2 -S sum.c
quiet weft -g -c sum.s

# Messages have the same places with -g.
echo 'void never(void) __attribute__((warning("no")));
static inline void inner(int x) { if (x) never(); }
void outer(int x) { for (int i = 0; i < 2; i++) inner(x + i); }' >talk.c
weft -O2 -Wall -fopt-info -c talk.c 2>plain
weft -O2 -Wall -fopt-info -c talk.c -g 2>described
has 'talk.c:2:' plain
cmp plain described

# Units without code, odd names, and the same object from any folder at any time.
echo 'int data = 1;' >data.c
printf '#line 7 ""\nint f(void) { return 1; }\n#line 0 "a\\0b"\nint g(void) { __builtin_unreachable(); }\n' >odd.c
quiet weft -g3 -O2 -c data.c odd.c
quiet weft -g -O2 -Wa,--warn -c data.c odd.c
mkdir elsewhere
echo 'const char *made = __FILE__ __DATE__ __TIME__;' >>sum.c
cp -r sum.c sub elsewhere/
export SOURCE_DATE_EPOCH=86400
for route in -pipe -Wa,--warn -flto; do
    weft -g -O2 $route -c "$PWD/sum.c" -ffile-prefix-map="$PWD=."
    (cd elsewhere && weft -g -O2 $route -c "$PWD/sum.c" -ffile-prefix-map="$PWD=.")
    cmp sum.o elsewhere/sum.o
    lacks "$PWD" sum.o
done
