# Each unusual type is passed to and returned from GCC's code, under both conventions, in a register and on the stack.
cat >kinds.c <<'END'
#include <assert.h>
#include <string.h>
#define VECTOR(name, lane, size) typedef lane name __attribute__((vector_size(size)));
VECTOR(chars2, char, 2) VECTOR(chars4, char, 4) VECTOR(chars8, char, 8) VECTOR(int1, int, 4) VECTOR(long1, long, 8)
VECTOR(float1, float, 4) VECTOR(floats2, float, 8) VECTOR(floats4, float, 16) VECTOR(floats8, float, 32)
VECTOR(double1, double, 8) VECTOR(wide1, __int128, 16) VECTOR(quad1, _Float128, 16)
typedef __int128 wide;
typedef _Complex char complex_char;
typedef _Complex float complex_float;
typedef struct { floats4 only; } holds_vector;
typedef struct { floats2 pair[2]; } holds_pairs;
typedef struct { float only; } holds_float;
typedef struct { char text[5]; } odd;
typedef union { floats4 whole; long low; } overlaid;
#define KINDS(X) X(chars2) X(chars4) X(chars8) X(int1) X(long1) X(float1) X(floats2) X(floats4) X(floats8) X(double1) \
    X(wide1) X(quad1) X(wide) X(_Float128) X(complex_char) X(complex_float) X(holds_vector) X(holds_pairs) \
    X(holds_float) X(odd) X(overlaid)

#define HEADING(T, abi) \
    __attribute__((abi)) T abi##_##T(T early, long a, long b, long c, long d, long e, long f, T late, long last)
#define DEFINE(T, abi) HEADING(T, abi) { assert(!memcmp(&early, &late, sizeof late) && a + f + last == 14); return late; }
#define CALL(T, abi) { \
    HEADING(T, abi); \
    T given; \
    memcpy(&given, "0123456789abcdefghijklmnopqrstuv", sizeof given); \
    T got = abi##_##T(given, 1, 2, 3, 4, 5, 6, given, 7); \
    assert(!memcmp(&got, &given, sizeof got)); }
#ifdef CALLEE
#define BOTH(T) DEFINE(T, sysv_abi) DEFINE(T, ms_abi)
KINDS(BOTH)
#else
#define BOTH(T) CALL(T, sysv_abi) CALL(T, ms_abi)
int main(void) { KINDS(BOTH) }
#endif
END
gcc -Wno-psabi -DCALLEE -c kinds.c -o callee.o
gcc -Wno-psabi -c kinds.c -o caller.o
for level in -O0 -O2; do
    weft $level --verify-each kinds.c callee.o
    ./a.out
    weft $level --verify-each -DCALLEE kinds.c caller.o
    ./a.out
done
