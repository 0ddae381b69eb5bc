# The flags about floating point define the macros that they do in GCC 12, and link what they do there.
echo 'int main(void) { volatile double tiny = 1e-310; return tiny * 3 == 0; }' >tiny.c
macros() { "$@" -dM -E tiny.c 2>/dev/null | grep -E '_MATH_|IEC_559|SIGNED_ZEROS' | grep -v __SSE | sort; }
links_start_file() { "$@" -### tiny.c 2>&1 | grep -c crtfastmath || true; }
gcc_is_12() { [ "$(gcc -dumpversion | cut -d. -f1)" = 12 ]; }

for flags in -O2 -ffast-math -Ofast '-Ofast -O2' '-Ofast -fno-fast-math' '-ffast-math -fno-fast-math' \
    '-fno-fast-math -Ofast' '-fmath-errno -Ofast' '-fmath-errno -ffast-math' '-ffast-math -fmath-errno' \
    -funsafe-math-optimizations '-ffast-math -fno-unsafe-math-optimizations' '-funsafe-math-optimizations -fno-fast-math' \
    -fassociative-math '-fassociative-math -fno-signed-zeros -fno-trapping-math' '-ffast-math -fno-associative-math' \
    -freciprocal-math -ffinite-math-only '-ffast-math -fno-finite-math-only' -fno-signed-zeros '-ffast-math -fsigned-zeros' \
    '-ffast-math -ftrapping-math' '-frounding-math -ffast-math' '-ffast-math -frounding-math' -fcx-limited-range \
    -fcx-fortran-rules '-std=c11 -ffast-math' '-std=c11 -ffp-contract=fast' \
    '-funsafe-math-optimizations -ffinite-math-only -fno-math-errno' \
    '-std=c11 -funsafe-math-optimizations -ffinite-math-only -fno-math-errno' \
    '-ffast-math -shared' '-ffast-math -nostartfiles' '-ffast-math -r'; do
    macros weft $flags >ours
    has __GCC_IEC_559 ours
    # Later releases have other rules.
    if gcc_is_12; then
        macros gcc $flags | diff - ours || die "other macros under $flags"
        [ "$(links_start_file weft $flags)" = "$(links_start_file gcc $flags)" ] || die "other start files under $flags"
    fi
done

weft -O2 tiny.c -o exact
./exact
weft -Ofast tiny.c -o flushed
! ./flushed || die "a subnormal number was not flushed"

weft -fassociative-math -c tiny.c 2>said
has "'-fassociative-math' disabled" said

# Under __FAST_MATH__, glibc declares vector variants of its functions.
printf '#define _GNU_SOURCE\n#include <math.h>\n#include <complex.h>\n#include <tgmath.h>\n' >headers.c
quiet weft -Ofast -Wall -Wextra -Wsystem-headers -c headers.c

cat >pragma.c <<'END'
#pragma GCC push_options
#pragma GCC optimize "fast-math"
_Static_assert(__FAST_MATH__ && __FINITE_MATH_ONLY__ && __ASSOCIATIVE_MATH__, "");
double lax(double x) { return x / 3; }
#pragma GCC pop_options
#if defined __FAST_MATH__ || !defined __FINITE_MATH_ONLY__ || __FINITE_MATH_ONLY__
#error the macros stay
#endif
END
weft -O2 --emit-ir pragma.c -o lax.wir
weft -O2 --emit-ir lax.wir -o again.wir
has 'associative_math reciprocal_math finite_math_only no_signed_zeros unsafe_math' again.wir

cat >parts.c <<'END'
_Complex double product(_Complex double x, _Complex double y) { return x * y; }
_Complex double quotient(_Complex double x, _Complex double y) { return x / y; }
END
weft -O2 -S parts.c -o full.s
has __muldc3 full.s
weft -O2 -S -fcx-fortran-rules parts.c -o fortran.s
lacks __muldc3 fortran.s
has __divdc3 fortran.s
weft -O2 -S -fcx-limited-range parts.c -o limited.s
lacks dc3 limited.s

# A strict body stays strict in a lax caller, at a link or by force.
cat >strict.c <<'END'
int is_nan(double x) { return x != x; }
double lost(double large, double small) { return (large + small) - large; }
END
cat >lax.c <<'END'
int is_nan(double);
double lost(double, double);
__attribute__((always_inline, optimize("no-fast-math"))) static inline double plus_zero(double x) { return x + 0.0; }
volatile double nan_value = __builtin_nan(""), large = 1e30, minus_zero = -0.0;
int main(void) {
    volatile double sum = plus_zero(minus_zero);
    return !is_nan(nan_value) || lost(large, 1) != 0 || __builtin_signbit(sum);
}
END
weft -O2 -flto -c strict.c
weft -O2 -flto -ffast-math -c lax.c
weft -O2 -flto -ffast-math strict.o lax.o -o mixed
./mixed
