# needs: gdb
# Code that training never reached runs, unwinds and is debugged in its own section, whoever assembles it.
cat >unit.c <<'.'
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#define APART __attribute__((noipa))
volatile int seen;
APART int depth(void) { void *frames[32]; return backtrace(frames, 32); }
APART void leave(void) { pthread_exit(0); }
APART int guarded(int mode, int kept) {
    int before = depth();
    switch (mode) {
    case 0: seen = 1; break;
    case 1: seen = kept * 3;
        printf("%d\n", depth() - before); /* here */
        break;
    case 2: seen += 2; leave(); break;
    case 3: seen ^= 5; puts("three"); break;
    case 4: seen |= 8; puts("four"); break;
    case 5: seen &= 7; puts("five"); break;
    }
    return kept + before;
}
static void clean(int *value) { printf("cleaned %d\n", *value); }
APART void with_cleanup(int mode) {
    int value __attribute__((cleanup(clean))) = mode;
    if (mode == 6) { puts("six"); leave(); }
    guarded(mode, 41);
}
APART int labelled(int mode) {
    static const int offsets[] = { 0, &&rare - &&usual };
    goto *(&&usual + offsets[mode == 3]);
usual: return 1;
rare: if (seen) puts("rare"); return puts("label") > 0;
}
int main(int count, char **words) { with_cleanup(count - 1); return labelled(count - 1) - 1; }
.
all() { for words in "" 1 "1 2" "1 2 3" "1 2 3 4 5" "1 2 3 4 5 6"; do $1 $words; done; }
gcc -fexceptions unit.c -o reference; all ./reference >expected
line=$(grep -n here unit.c | cut -d: -f1)
# debug: stops in the call that the cold part makes, and looks up from there.
debug() {
    gdb -batch -ex 'break depth' -ex 'run 1' -ex continue -ex up -ex 'info symbol $pc' -ex bt program >session 2>&1
    grep -q '^guarded.cold.* + ' session; has "kept=41) at unit.c:$line" session; has "in with_cleanup (mode=" session
}

weft -O2 -fexceptions -fprofile-generate -c unit.c; weft -fprofile-generate unit.o -o trained; ./trained >/dev/null
for flags in -g -gdwarf-4 "-g -masm=intel" "-g -fPIC -ffunction-sections -fcf-protection -fno-omit-frame-pointer"; do
    for route in direct assembled; do
        if [ $route = direct ]; then
            quiet weft -O2 -fexceptions -fprofile-use $flags -c unit.c
        else
            quiet weft -O2 -fexceptions -fprofile-use $flags -S unit.c; quiet as unit.s -o unit.o
        fi
        objdump -t unit.o | grep -q 'l .*F \.text\.unlikely.*guarded\.cold'
        quiet weft unit.o -Wl,--gc-sections -o program; all ./program | cmp - expected
        quiet readelf --debug-dump program >/dev/null

        debug
    done
done

quiet weft -O2 -g -gsplit-dwarf -fexceptions -fprofile-use -c unit.c; weft unit.o -o program; debug

# Without unwind tables, the debugger has its own.
weft -O2 -fprofile-generate -c unit.c; weft -fprofile-generate unit.o -o trained; rm unit.gcda; ./trained >/dev/null
quiet weft -O2 -g -fno-asynchronous-unwind-tables -fprofile-use -c unit.c; weft unit.o -o program
debug
