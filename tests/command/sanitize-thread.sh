# Each race of tests/sanitize/thread-races.c is reported on its line, and each case that is in order draws no report.
# needs: libtsan.so
ulimit -Sd unlimited
races=$PROJECT/tests/sanitize/thread-races.c

grep -n '// race: ' "$races" | sed 's/:.*\/\/ race: /|/; s/ | /|/' >racing
sed -n 's/.*\/\/ silent: //p' "$races" >silent
cut -d'|' -f2 racing | cat - silent | sed 's/.*/RUN(&)/' >cases.h

# The library of GCC 12 cannot cope with all the addresses that recent kernels choose.
run() { setarch -R ./races "$@"; }

for flags in -O0 '-O2 -static-libtsan' '-O2 -fexceptions -flto'; do
    weft --verify-each $flags -w -g -I. -fsanitize=thread "$races" -o races -latomic
    while IFS='|' read -r line name access; do
        if run "$name" 2>report; then die "$name at $flags: no report"; fi
        has 'data race' report
        has "  $access" report
        grep -m1 '^ *#.*thread-races.c' report | grep -q ":$line " || die "$name at $flags: not line $line: $(cat report)"
        grep -q '^ *#.* run ' report || die "$name at $flags: the stack ends early: $(cat report)"
    done <racing
    for name in $(cat silent); do
        quiet run "$name"
    done
done

cat >calls.c <<'END'
#ifndef __SANITIZE_THREAD__
#error
#endif
static const int fixed[2] = {1, 2};
int get(volatile int *p) { return *p; }
int private(int at) { int own[2] = {at, 2}; return own[at] + fixed[at]; }
END
weft -O1 -fsanitize=thread -S calls.c
[ "$(grep -c __tsan_read calls.s)" = 1 ]
has __tsan_func_entry calls.s
weft -O1 -fsanitize=thread --param tsan-distinguish-volatile=1 --param tsan-instrument-func-entry-exit=0 -S calls.c
has __tsan_volatile_read4 calls.s
lacks __tsan_func_e calls.s
