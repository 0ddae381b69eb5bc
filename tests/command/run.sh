# --run passes on arguments, input and the exit status, and leaves nothing behind.
cat >args.c <<'END'
#include <math.h>
#include <stdio.h>
int main(int argc, char **argv) {
    printf("%s %s %s %c %g\n", argv[0], argv[1], argv[2], getchar(), cbrt(9.0 * argc));
    return 3;
}
END
status=0
got=$(echo x | weft --run -O2 args.c -o "two words") || status=$?
[ "$status $got" = "3 args.c -o two words x 3" ] || die "$status $got"
prints "args.c hello.c" sh -c 'echo $(ls -A)'
refuses "must be followed by the source" weft hello.c --run

weft -O2 --run "$PROJECT/examples/adpcm.c" >report
has "44100 samples in 22050 bytes, signal to noise 36.7 dB" report
