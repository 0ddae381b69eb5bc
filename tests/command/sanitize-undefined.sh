cat >faulty.c <<'END'
#include <stdio.h>
int twice(int number) { return number * 2; }
int main(int count, char **words) {
    printf("%d\n", twice(0x40000000 + count));
    fflush(stdout);
    printf("%d\n", count << 32 * count);
}
END
# ends STATUS: the program ends so, and leaves what it has said in `reports`.
ends() { status=0; (set +x; ./a.out >printed 2>reports) || status=$?; [ $status = "$1" ] || die "ended with $status"; }

for flags in -O0 -O2 "-O2 -g -fPIC" "-O2 -flto" "-O2 -static" "-O2 -static-libubsan" "-Os -fno-pie -no-pie" "-Og -fexceptions"; do
    weft -fsanitize=undefined $flags faulty.c 2>said
    ends 0
    has "faulty.c:2:39: runtime error: signed integer overflow" reports
    has "faulty.c:6:26: runtime error: shift exponent 32" reports
    has -2147483646 printed
done

# The same through assembly, through stored IR, and from a shared library into a program of GCC's.
weft -O2 -fsanitize=undefined -S faulty.c
weft -O2 -fsanitize=undefined --emit-ir faulty.c
weft -O2 -fsanitize=undefined -fPIC -shared faulty.c -o libfaulty.so
for link in "weft faulty.s" "weft --verify-each faulty.wir" "gcc ./libfaulty.so"; do
    $link -fsanitize=undefined
    ends 0
    has faulty.c:2: reports
done

weft -O2 -fsanitize=undefined -fno-sanitize=signed-integer-overflow faulty.c
ends 0
lacks overflow reports

for flags in -fno-sanitize-recover -fno-sanitize-recover=all "-fno-sanitize-recover=undefined -fsanitize-recover=shift"; do
    weft -O2 -fsanitize=undefined $flags faulty.c
    ends 1
    has overflow reports
    lacks shift reports
done
weft -O2 -fsanitize=undefined -fno-sanitize-recover -fsanitize-recover faulty.c
ends 0

for flags in -fsanitize-trap -fsanitize-trap=undefined -fsanitize-undefined-trap-on-error; do
    weft -O2 -fsanitize=undefined $flags faulty.c
    readelf -d a.out >needed
    lacks ubsan needed
    ends 132
    lacks "runtime error" reports
done
weft -O2 -fsanitize=undefined -fsanitize-trap -fno-sanitize-trap=signed-integer-overflow faulty.c
ends 132
has overflow reports
for flags in "-fsanitize-trap -fno-sanitize-trap" "-fsanitize-trap -fno-sanitize-undefined-trap-on-error"; do
    weft -O2 -fsanitize=undefined $flags faulty.c
    ends 0
done

# A check that traps has no handler to take a false alarm back.
cat >pointers.c <<'END'
#include <stdlib.h>
struct wide { long first; char rest[100]; char last; };
void *volatile sink;
int main(int count, char **words) {
    char *pointer = (char *)strtoul(words[2], 0, 0);
    long step = strtol(words[3], 0, 0);
    switch (*words[1]) {
    case 's': sink = pointer + step; break;
    case 'u': sink = (int *)pointer + (unsigned)step; break;
    case 'b': sink = pointer - 16; break;
    case 'm': sink = &((struct wide *)pointer)->last; break;
    }
}
END
for level in -O0 -O2; do
    weft $level -fsanitize=undefined -fsanitize-trap pointers.c
    for arguments in "s -16 15" "s -16 -20" "s 16 -16" "s 0 0" "u -16 3" "b 16 0" "m -112 0"; do
        ./a.out $arguments
    done
    for arguments in "s -16 16" "s 16 -17" "u -16 4" "b 15 0" "m -104 0" "m 0 0" "m 4100 0"; do
        status=0; ./a.out $arguments || status=$?
        [ $status = 132 ] || die "$arguments ended with $status"
    done
done

# The unwinder finds its way from a report to the callers.
weft -O2 -g -fno-inline -fsanitize=undefined faulty.c
UBSAN_OPTIONS=print_stacktrace=1 ./a.out 2>reports
grep -q 'in twice .*faulty.c:2' reports
grep -q 'in main .*faulty.c:4' reports

cat >proved.c <<'END'
int table[100];
int sum(void) {
    int total = 0;
    for (int i = 0; i < 100; i++)
        total += table[i] + i;
    return total;
}
END
weft -O2 -fsanitize=undefined --stats -c proved.c 2>figures
has "checks proved needless" figures
has "checks left" figures
weft -O2 -fsanitize=undefined --explain=proved.c:5 >explanation
has "a check cannot fail" explanation
has "a check stays: any value + [0, 99] may overflow" explanation

refuses "'-fsanitize=all' option is not valid" weft -fsanitize=all hello.c
refuses "unrecognized argument to '-fsanitize=' option: 'undefine'; did you mean 'undefined'?" weft -fsanitize=undefine hello.c
refuses "'-fsanitize-recover=unreachable' is not supported" weft -fsanitize-recover=unreachable hello.c
refuses "'-fsanitize=hwaddress' is not supported" weft -fsanitize=hwaddress hello.c

# A toolchain with libgcc, but without the library.
libgcc=root/usr/lib/gcc/x86_64-linux-gnu/99
mkdir -p $libgcc
for file in libgcc.a Scrt1.o crti.o crtbeginS.o; do : >$libgcc/$file; done
weft -c hello.c
refuses "install the packages libubsan1" weft --sysroot=root -fsanitize=undefined hello.o
