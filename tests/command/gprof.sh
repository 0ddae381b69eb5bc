# Under -pg a program writes gmon.out, from which gprof tells who has called whom how often.
cat >calls.c <<'.'
#include <stdarg.h>
#define APART __attribute__((noipa))
APART double mixed(int a, int b, int c, int d, int e, int f, int g, double x) { return a + b + c + d + e + f + g + x; }
APART double listed(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double value = va_arg(rest, double);
    va_end(rest);
    return value;
}
APART __attribute__((ms_abi)) int foreign(int a, int b) { return a - b; }
APART __attribute__((no_instrument_function)) int exempt(void) { return 1; }
int main(void) {
    double sum = exempt();
    for (volatile int i = 0; i < 21; i++) sum += mixed(1, 2, 3, 4, 5, 6, 7, 0.5) + listed(1, 1.5) + foreign(3, 2);
    return sum != 1 + 21 * 31;
}
.
for flags in '-pg' '-p -O2' '-pg -O2 -g -no-pie -fno-pie' '-pg -O2 -mfentry -fcf-protection' '-pg -O2 -static' '-pg -O2 -flto'; do
    rm -f gmon.out
    quiet weft $flags calls.c
    ./a.out
    gprof -b -q a.out >graph
    for callee in mixed listed foreign; do grep -Eq " 21 +$callee" graph || die "$flags: $(cat graph)"; done
    lacks exempt graph
done

weft -S -pg -mfentry calls.c; has __fentry__ calls.s; lacks mcount calls.s
weft -S -fprofile -mfentry -mno-fentry calls.c; has mcount calls.s
weft -pg calls.s; ./a.out
weft -pg --emit-ir calls.c; weft -S calls.wir; has mcount calls.s
weft -S -mfentry calls.c; lacks __fentry__ calls.s
