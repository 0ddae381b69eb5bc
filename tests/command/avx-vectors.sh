# A vector of 32 or 64 bytes travels in one register where the function has such registers, as with GCC.
cat >types.h <<'END'
typedef float eight __attribute__((vector_size(32)));
typedef float sixteen __attribute__((vector_size(64)));
struct wrapped { eight inner[1]; };
union mixed { eight vector; int word; };
#define ON(features) __attribute__((target(features)))
ON("avx") struct wrapped tenth(eight, eight, eight, eight, eight, eight, eight, union mixed, eight, int, struct wrapped);
ON("avx") float listed(eight first, ...);
ON("avx512f") sixteen doubled(double, sixteen);
END
cat >callee.c <<'END'
#include <stdarg.h>
struct wrapped tenth(eight a, eight b, eight c, eight d, eight e, eight f, eight g, union mixed h, eight i, int j,
                     struct wrapped k) {
    return (struct wrapped){{a + g + h.vector + i + (float)j + k.inner[0]}};
}
float listed(eight first, ...) {
    va_list rest;
    va_start(rest, first);
    double number = va_arg(rest, double);
    eight second = va_arg(rest, eight);
    va_end(rest);
    return first[7] + number + second[7];
}
sixteen doubled(double unused, sixteen v) { return v + v; }
END
cat >caller.c <<'END'
// It lacks AVX, so it takes its vector in memory from any caller that can see it.
__attribute__((noinline)) static eight negated(eight v) { return -v; }

ON("avx") static int fails_avx(void) {
    eight v = {1, 2, 3, 4, 5, 6, 7, 8};
    struct wrapped sum = tenth(v, v, v, v, v, v, v * 2, (union mixed){v * 4}, v * 8, 1, (struct wrapped){{v * 16}});
    return sum.inner[0][7] != 249 || listed(v, 0.5, v * 2) != 24.5 || NEGATED(v)[7] != -8;
}
ON("avx512f") static int fails_avx512(void) { return doubled(0, (sixteen){0} + 3)[15] != 6; }
int main(void) {
    return __builtin_cpu_supports("avx") && fails_avx() || __builtin_cpu_supports("avx512f") && fails_avx512();
}
END
gcc -O1 -w -Wno-psabi -include types.h -c callee.c -o callee-gcc.o
gcc -O1 -w -Wno-psabi -include types.h '-DNEGATED(v)=(-v)' -c caller.c -o caller-gcc.o
for level in -O0 -O2; do
    quiet weft $level -include types.h -DNEGATED=negated caller.c callee-gcc.o -o from-weft
    quiet weft $level -include types.h callee.c caller-gcc.o -o from-gcc
    ./from-weft
    ./from-gcc
done

# Without the feature the vector goes to memory, which another unit may not expect.
compiles() { printf '%s\n' "$1" | weft -include types.h -c -xc - -o unit.o 2>said; }
compiles 'float f(eight v) { return v[0]; }'
has 'AVX vector argument without AVX enabled changes the ABI [-Wpsabi]' said
compiles 'ON("avx2") void f(sixteen (*g)(void)) { g(); g(); }'
prints 1 grep -c 'AVX512F vector return without AVX512F enabled' said
compiles 'float f(struct wrapped w) { return w.inner[0][0]; } __attribute__((ms_abi)) void g(eight v) {}'
lacks psabi said
compiles 'static float later(eight); inline float here(eight v) { return v[1]; }
float f(eight *p) { return later(*p) + here(*p); } static float later(eight v) { return v[0]; }'
lacks psabi said
compiles 'static float later(eight); ON("avx") float f(eight *p) { return later(*p); }
static float later(eight v) { return v[0]; }'
has 'AVX vector argument without AVX enabled changes the ABI' said
