# The sine and the cosine of one angle take one call, unless `sincos` may not be the library's.
cat >turn.c <<'END'
#include <math.h>
double turn(double t) { return sin(t) - 2 * cos(t); }
float turn_float(float t) { return sinf(t) - 2 * cosf(t); }
long double turn_long(long double t, int both) { return sinl(t) - (both ? 2 * cosl(t) : 0); }
END
cat >main.c <<'END'
double turn(double);
float turn_float(float);
long double turn_long(long double, int);
static int differs(double x) { return __builtin_fabs(x + 0.23913362) > 1e-6; }
int main(void) { return differs(turn(1)) || differs(turn_float(1)) || differs(turn_long(1, 1)); }
END
calls() { weft -c "$@" -o out.o && nm -u out.o | awk '/sin|cos/ { printf "%s ", $2 }'; }
for flags in -O1 -O2 -Os -Ofast '-O2 -std=c99'; do
    prints 'sincos sincosf sincosl ' calls $flags --verify-each turn.c
    weft out.o main.c -lm -o program
    ./program
done
weft -O2 -flto turn.c main.c -lm -o program
./program
for flags in -O0 '-O2 -fno-builtin' '-O2 -ffreestanding' '-O2 -frounding-math'; do
    prints 'cos cosf cosl sin sinf sinl ' calls $flags turn.c
done

cat >apart.c <<'END'
#include <math.h>
double two_angles(double s, double t) { return sin(s) + cos(t); }
double either(double t, int which) { return which ? sin(t) : cos(t); }
END
prints 'cos sin ' calls -O2 apart.c

cat >own.c <<'END'
#include <math.h>
void sincos(double t, double *sine, double *cosine) { *sine = sin(t); *cosine = cos(t); }
END
prints 'cos sin ' calls -O2 own.c

# Each call reports an infinite angle, also after the first report has been cleared.
cat >errors.c <<'END'
#include <errno.h>
#include <fenv.h>
#include <math.h>
volatile double angle = INFINITY, result;
__attribute__((noinline)) int sets_errno(double t) {
    result = sin(t);
    errno = 0;
    result = cos(t);
    return errno == EDOM;
}
__attribute__((noinline)) int raises(double t) {
    result = sin(t);
    feclearexcept(FE_ALL_EXCEPT);
    result = cos(t);
    return fetestexcept(FE_INVALID);
}
int main(void) { return !sets_errno(angle) || !raises(angle); }
END
weft -O2 errors.c -lm -o program
./program
