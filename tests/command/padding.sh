# A short loop is kept within one cache line. A loop that calls is not, and -Os pads nothing.
{
    for shift in 0 1 2 3 4 5 6 7 8 9 10 11; do
        echo "void f$shift(volatile int *p, int n) {"
        for store in $(seq "$shift"); do echo "p[1] = $store;"; done
        echo 'while (n--) { p[2] = 1; p[3] = 2; p[4] = 3; } }'
    done
} >short.c
weft -O2 -c short.c
objdump -d --no-show-raw-insn short.o | awk '$2 ~ /^j/ { print $1, $3 }' | tr -d : >jumps
loops=0
while read -r from to; do
    if [ $((0x$to)) -lt $((0x$from)) ]; then
        [ $((0x$to / 64)) = $(((0x$from + 1) / 64)) ] || die "the loop at $to lies across two lines"
        loops=$((loops + 1))
    fi
done <jumps
[ "$loops" -ge 12 ]

echo 'void g(void); void f(int n) { while (n--) g(); }' >calls.c
weft -O2 -S calls.c
! grep 'p2align.6' calls.s || die "a loop that calls is fitted to a line"
weft -Os -S short.c
! grep 'p2align.*,,' short.s || die "-Os pads"
