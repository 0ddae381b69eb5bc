# A transparent union is passed as its first member, unless GCC ignores the attribute. It is returned as a union.
cat >types.h <<'END'
#define TRANSPARENT __attribute__((transparent_union))
typedef union TRANSPARENT { struct { float a, b; } s; long l; } pair;
typedef union { struct { double a, b; } s; __int128 i; } two TRANSPARENT;
typedef union TRANSPARENT { struct { float a, b, c; } s; int many[12]; } shorter;
typedef union TRANSPARENT { struct { double d; } s; long l; } ignored;
pair sum(pair p, two t, shorter s, ignored i, long last);
END
cat >callee.c <<'END'
#include "types.h"
pair sum(pair p, two t, shorter s, ignored i, long last) { return (pair){{p.s.b + t.s.b + s.s.c, i.s.d + last}}; }
END
cat >caller.c <<'END'
#include "types.h"
int main(void) {
    pair p = sum((pair){{0, 1}}, (two){{0, 20}}, (shorter){{0, 0, 300}}, (ignored){{4}}, 50);
    return p.s.a != 321 || p.s.b != 54;
}
END
gcc -w -c callee.c caller.c
for level in -O0 -O2; do
    "$WEFT" -w $level caller.c callee.o -o program
    ./program
    "$WEFT" -w $level callee.c caller.o -o program
    ./program
done
refuses "cannot be made transparent" weft -Werror -c callee.c
