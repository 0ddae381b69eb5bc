# needs: gcc-12
# `_Float16` travels between Weft's and GCC's objects: alone, in aggregates, on the stack and through `...`.
cat >calls.c <<'EOF'
#include <stdarg.h>

typedef _Complex _Float16 complex_half;
typedef _Float16 two_lanes __attribute__((vector_size(4)));
typedef struct { _Float16 a[5]; } five;
typedef struct { char c; _Float16 a; } mixed;
// Its second eightbyte is padding, but takes a register.
typedef struct __attribute__((aligned(16))) { _Float16 a; complex_half z; } padded;

#ifdef CALLEE
#define TEST(name, type, member) \
    type name(type first, double after, ...) { \
        va_list rest; \
        va_start(rest, after); \
        for (int i = 0; i < 9; i++) first member += va_arg(rest, type) member; \
        va_end(rest); \
        first member += after; \
        return first; \
    } \
    __attribute__((ms_abi)) type name##_microsoft(double before, type x) { x member += before; return x; }
#else
#define TEST(name, type, member) \
    type name(type, double, ...); \
    __attribute__((ms_abi)) type name##_microsoft(double, type); \
    __attribute__((constructor)) static void name##_caller(void) { \
        type x = {0}; \
        x member = 1.5; \
        if (name(x, 2, x, x, x, x, x, x, x, x, x) member != 17) __builtin_abort(); \
        if (name##_microsoft(2, x) member != 3.5) __builtin_abort(); \
    }
int main(void) {}
#endif

TEST(alone, _Float16, )
TEST(pair, complex_half, )
TEST(short_vector, two_lanes, [1])
TEST(array, five, .a[4])
TEST(beside_integer, mixed, .a)
TEST(before_padding, padded, .z)
EOF

for level in -O0 -O2; do
    "$WEFT" $level -c calls.c -o weft-caller.o
    "$WEFT" $level -DCALLEE -c calls.c -o weft-callee.o
    gcc-12 $level -c calls.c -o gcc-caller.o
    gcc-12 $level -DCALLEE -c calls.c -o gcc-callee.o
    "$WEFT" weft-caller.o gcc-callee.o -o program
    ./program || die "Weft's calls of GCC's functions fail at $level"
    "$WEFT" gcc-caller.o weft-callee.o -o program
    ./program || die "GCC's calls of Weft's functions fail at $level"
done
