# The flags that give up floating-point exceptions reach the IR, and a strict body stays strict inside a lax one.
echo 'int clamp(double x) { return x < 1e9 ? (int)x : 0; }' >clamp.c
for flags in -fno-trapping-math -ffast-math -Ofast -funsafe-math-optimizations; do
    weft $flags --emit-ir clamp.c -o lax.wir
    grep -q no_trapping_math lax.wir
    weft $flags -dM -E clamp.c >macros
    grep -q __NO_TRAPPING_MATH__ macros
done
for flags in -O2 '-Ofast -O2' '-ftrapping-math -Ofast' '-ffast-math -ftrapping-math' '-ffast-math -fno-fast-math'; do
    weft $flags --emit-ir clamp.c -o strict.wir
    lacks no_trapping_math strict.wir
done

cat >main.c <<'END'
#include <fenv.h>
int clamp(double);
volatile double huge = 1e300;
volatile int sink;
int main(void) {
    sink = clamp(huge);
    return fetestexcept(FE_INVALID);
}
END
weft -O2 -flto -c clamp.c
weft -O2 -flto -fno-trapping-math -c main.c
weft -O2 -flto main.o clamp.o -lm -o program
./program
