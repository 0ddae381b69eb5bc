# -g names the function and the line of every address, whether or not the unit goes through the assembler.
mkdir sub
cat >sub/sum.h <<'END'
int sum(int n);
static __attribute__((noinline)) int square(int x) {
    return x * x;
}
END
cat >sum.c <<'END'
#include "sub/sum.h"
volatile int last;
int sum(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        total += square(i);
        last = total;
    }
    return total;
}
int main(void) {
    return sum(last + 3) != 5;
}
END
debug() { gdb -nx -batch "$@" ./program >session 2>&1; }
for route in -pipe -Wa,--warn -ffunction-sections; do
    quiet weft -g $route sum.c -o program
    if command -v gdb >/dev/null; then
        debug -ex 'break sum' -ex run -ex next -ex next -ex step -ex backtrace -ex 'info source'
        has 'Breakpoint 1, sum () at sum.c:4' session
        has 'square () at sub/sum.h:3' session
        has 'in sum () at sum.c:6' session
        has 'in main () at sum.c:12' session
    fi

    quiet weft -g -O2 $route -fPIC -shared sum.c -o library.so
    quiet readelf --debug-dump=info,Ranges,decodedline library.so >listing
    addr2line -e library.so "$(nm library.so | sed -n 's/ T sum$//p')" | grep -q '/sum\.c:[3-6]$'

    weft -O2 $route -c sum.c -o plain.o
    weft -O2 $route -g -c sum.c -o described.o
    objdump -dr plain.o | tail -n +3 >plain
    objdump -dr described.o | tail -n +3 | cmp - plain
done

# Units without code, odd names, and the same object from any folder.
echo 'int data = 1;' >data.c
printf '#line 7 ""\nint f(void) { return 1; }\n#line 0 "a\\0b"\nint g(void) { return 2; }\n' >odd.c
quiet weft -g -c data.c odd.c
quiet weft -g -Wa,--warn -c data.c odd.c
mkdir elsewhere
cp -r sum.c sub elsewhere/
weft -g -O2 -c "$PWD/sum.c" -ffile-prefix-map="$PWD=."
(cd elsewhere && weft -g -O2 -c "$PWD/sum.c" -ffile-prefix-map="$PWD=.")
cmp sum.o elsewhere/sum.o
