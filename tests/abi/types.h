/* The types that are passed, each with the members that carry a value. */
#include <stdarg.h>

typedef char v4qi __attribute__((vector_size(4)));
typedef float v2sf __attribute__((vector_size(8)));
typedef int v4si __attribute__((vector_size(16)));

#define TYPES(T) \
    T(boolean, _Bool, M()) \
    T(schar, signed char, M()) \
    T(ushort, unsigned short, M()) \
    T(wide, __int128, M()) \
    T(single, float, M()) \
    T(extended, long double, M()) \
    T(quad, _Float128, M()) \
    T(complex_char, _Complex char, C()) \
    T(complex_int, _Complex int, C()) \
    T(complex_long, _Complex long, C()) \
    T(complex_float, _Complex float, C()) \
    T(complex_double, _Complex double, C()) \
    T(complex_extended, _Complex long double, C()) \
    T(complex_quad, _Complex _Float128, C()) \
    T(vector4, v4qi, M([0]) M([3])) \
    T(vector8, v2sf, M([0]) M([1])) \
    T(vector16, v4si, M([0]) M([3])) \
    T(empty, struct {}, ) \
    T(bytes3, struct { char a[3]; }, M(.a[0]) M(.a[2])) \
    T(bytes7, struct { char a[7]; }, M(.a[0]) M(.a[4]) M(.a[6])) \
    T(bytes13, struct { char a[13]; }, M(.a[0]) M(.a[8]) M(.a[12])) \
    T(bytes17, struct { char a[17]; }, M(.a[0]) M(.a[16])) \
    T(two_longs, struct { long a; long b; }, M(.a) M(.b)) \
    T(long_char, struct { long a; char b; }, M(.a) M(.b)) \
    T(int_float, struct { int a; float b; }, M(.a) M(.b)) \
    T(three_floats, struct { float a[3]; }, M(.a[0]) M(.a[1]) M(.a[2])) \
    T(two_doubles, struct { double a; double b; }, M(.a) M(.b)) \
    T(double_int, struct { double a; int b; }, M(.a) M(.b)) \
    T(short_double, struct { short a; double b; }, M(.a) M(.b)) \
    T(straddling, struct { float a; _Complex float b; }, M(.a) C(.b)) \
    T(float_or_int, union { float a; int b; }, M(.a)) \
    T(extended_or_int, union { long double a; int b; }, M(.a)) \
    T(vector_or_long, union { v4si a; long b; }, M(.a[0]) M(.a[3])) \
    T(one_extended, struct { long double a; }, M(.a)) \
    T(one_quad, struct { _Float128 a; }, M(.a)) \
    T(one_wide, struct { __int128 a; }, M(.a)) \
    T(one_vector, struct { v4si a; }, M(.a[0]) M(.a[3])) \
    T(bit_fields, struct { float a; int b : 9; long c : 40; }, M(.a) M(.b) M(.c)) \
    T(zero_width, struct { float a; int : 0; float b; }, M(.a) M(.b)) \
    T(misaligned, struct __attribute__((packed)) { char a; int b; }, M(.a) M(.b)) \
    T(packed_aligned, struct __attribute__((packed)) { float a; char b; }, M(.a) M(.b)) \
    T(packed_array, struct { struct __attribute__((packed)) { float a; char b; } x[2]; }, M(.x[0].a) M(.x[1].a)) \
    T(empty_tail, struct { float a; int tail[0]; }, M(.a)) \
    T(misaligned_tail, struct __attribute__((packed)) { char a; long tail[0]; }, M(.a)) \
    T(flexible_tail, struct { float a; int tail[]; }, M(.a)) \
    T(padded, struct __attribute__((aligned(16))) { int a; }, M(.a)) \
    T(over_aligned, struct __attribute__((aligned(64))) { long a; long b; }, M(.a) M(.b)) \
    T(large, struct { long a[40]; }, M(.a[0]) M(.a[39]))

#define M(member) VISIT(x member)
#define C(member) VISIT(__real__ x member) VISIT(__imag__ x member)

/* What a variadic function receives for a type. */
#define PROMOTED(type) \
    __typeof__(_Generic(*(type *)0, _Bool: 0, signed char: 0, unsigned short: 0, float: 0.0, default: *(type *)0))

#define DECLARE(name, type, members) \
    typedef type name##_t; \
    name##_t first_##name(name##_t a, int after); \
    name##_t crowded_##name(long, long, long, long, long, double, double, double, double, double, double, double, \
                            name##_t a, name##_t b, long after, double last); \
    int variadic_##name(int count, ...);
TYPES(DECLARE)

#define VISIT(place) place = ++seed;
#define MAKE(name, type, members) static name##_t make_##name(int seed) { name##_t x; members return x; }
TYPES(MAKE)
#undef VISIT

#define VISIT(place) if (++seed, place != _Generic(x, _Bool: 1, default: seed)) return 0;
#define IS(name, type, members) static int is_##name(name##_t x, int seed) { members return 1; }
TYPES(IS)
