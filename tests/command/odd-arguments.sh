# Records that are all padding, and vectors of one floating number, cross between Weft's code and GCC's.
cat >types.h <<'END'
#include <stdarg.h>
typedef struct { short : 9; } small;
typedef struct { struct { long : 64; } words[4]; } large;
typedef long double lone __attribute__((vector_size(16)));
large spill(long a, small in_register, long c, long d, long e, long f, small s, large l, long last);
void rest(long a, long b, long c, long d, long e, long f, ...);
lone twice(lone v, double factor);
extern long seen;
END
cat >callee.c <<'END'
#include "types.h"
long seen;
large spill(long a, small in_register, long c, long d, long e, long f, small s, large l, long last) {
    seen = a + c + last;
    return l;
}
void rest(long a, long b, long c, long d, long e, long f, ...) {
    va_list list;
    va_start(list, f);
    va_arg(list, small);
    va_arg(list, large);
    lone v = va_arg(list, lone);
    seen += (long)v[0] + va_arg(list, long);
}
lone twice(lone v, double factor) { return (lone){v[0] * factor}; }
END
cat >caller.c <<'END'
#include "types.h"
int main(void) {
    static small s;
    static large l;
    spill(1, s, 20, 0, 0, 0, s, l, 300);
    rest(0, 0, 0, 0, 0, 0, s, l, twice((lone){2000}, 2), 50000L);
    return seen != 54321;
}
END
gcc -w -c callee.c caller.c
for level in -O0 -O2; do
    "$WEFT" $level caller.c callee.o -o program
    ./program
    "$WEFT" $level callee.c caller.o -o program
    ./program
done
