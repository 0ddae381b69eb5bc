# Each pragma here changes the object or the messages.
cat >in.c <<'END'
#pragma redefine_extname old new
#pragma weak soft
int old(void), soft(void);
#pragma GCC visibility push(hidden)
int inside(void) { return old() + soft(); }
#pragma GCC visibility pop
int outside(void) { return 0; }
END
quiet weft -S in.c
has new in.s
lacks old in.s
has '.weak	soft' in.s
has '.hidden	inside' in.s
lacks '.hidden	outside' in.s

cat >in.c <<'END'
#include <fenv.h>
static double in_block(void) {
#pragma STDC FENV_ACCESS ON
    return 1.0 / 3.0;
}
static double folded(void) { return 1.0 / 3.0; }
#pragma STDC FENV_ACCESS ON
static double in_file(void) { return 1.0 / 3.0; }
#pragma STDC FENV_ACCESS OFF
static double folded_again(void) { return 1.0 / 3.0; }
#pragma STDC FENV_ACCESS ON
int main(void) {
    fesetround(FE_UPWARD);
    return !(in_block() > folded() && in_file() > folded_again());
}
END
for level in -O0 -O2; do quiet weft $level -Wall in.c -lm; ./a.out; done

echo '#pragma message "hello"' >in.c
weft -c in.c 2>said
has '#pragma message: hello' said
echo '#pragma GCC warning "careful"' >in.c
refuses careful weft -c in.c -Werror
echo '#pragma GCC error "stop"' >in.c
refuses stop weft -c in.c
echo '#pragma GCC system_header' >quiet.h
echo 'static inline void f(void) { int unused; }' >>quiet.h
echo '#include "quiet.h"' >in.c
quiet weft -c in.c -Wall
printf '#pragma GCC diagnostic ignored_attributes "vendor::"\n[[vendor::mark]] int x;\n' >in.c
quiet weft -c in.c -std=c2x
printf '#pragma GCC diagnostic ignored_attributes "a::b,c::"\n[[__a__::b(1), c::d]] int x;\n[[MORE]] int y;\n' >in.c
quiet weft -c in.c -std=c2x -DMORE=
refuses "'other' attribute directive ignored" weft -c in.c -std=c2x -Werror -DMORE=a::other
refuses "'b' attribute directive ignored" weft -c in.c -std=c2x -Werror -DMORE=b

cat >in.c <<'END'
#define TEXT(x) #x
#define VALUE(x) TEXT(x)
#define SHOW VALUE(__OPTIMIZE__ __OPTIMIZE_SIZE__ __ROUNDING_MATH__)
int puts(const char *);
#pragma GCC push_options
#pragma GCC optimize("Os,rounding-math")
const char *small = SHOW;
#pragma GCC optimize("O0")
const char *plain = SHOW;
#pragma GCC pop_options
int main(void) { puts(small), puts(plain), puts(SHOW); }
END
weft -O2 in.c -o program
./program >said
printf '%s\n' '1 1 1' '__OPTIMIZE__ __OPTIMIZE_SIZE__ 1' '1 __OPTIMIZE_SIZE__ __ROUNDING_MATH__' | cmp - said

printf '#ident "version \\"7\\""\nint main(void) {}\n' >in.c
weft -S in.c
for input in in.c in.s '-O2 -flto in.c'; do
    weft $input -o program
    readelf -p .comment program >comments
    has 'version "7"' comments
done
weft -c -fno-ident in.c
lacks version in.o

echo '#pragma GCC dependency "grammar.y" run yacc' >in.c
refuses "grammar.y: No such file" weft -c in.c
touch -d 2001-01-01 grammar.y
quiet weft -c in.c
touch -d 2000-01-01 in.c
refuses "current file is older than grammar.y run yacc" weft -c in.c -Werror
