// Layouts that depend on the place and the order of attributes.
// flags: -w
#define A(...) __attribute__((__VA_ARGS__))
#define LAID_OUT(type, size, align) _Static_assert(sizeof(type) == size && __alignof__(type) == align, #type)

struct A(aligned(64)) last_counts { short s; } A(aligned(4));
LAID_OUT(struct last_counts, 4, 4);
struct greatest_counts { short s A(aligned(64), aligned(4)); };
LAID_OUT(struct greatest_counts, 64, 64);
typedef A(aligned(2)) long leftmost_run A(aligned(16));
LAID_OUT(leftmost_run, 8, 2);
typedef int undone A(aligned(1), vector_size(16)), kept A(vector_size(16), aligned(1));
LAID_OUT(undone, 16, 16);
LAID_OUT(kept, 16, 1);

struct packed_pointer { char c; char *A(packed) p; };
LAID_OUT(struct packed_pointer, 16, 8);
struct lowered { char c; long [[gnu::aligned(2)]] l; short (A(aligned(1)) s); };
LAID_OUT(struct lowered, 12, 2);
struct anonymous { char c; A(aligned(32)) union { short s; }; _Alignas(8) struct { char d; }; };
LAID_OUT(struct anonymous, 16, 8);

typedef double loose A(aligned(2));
typedef double loose;
LAID_OUT(loose, 8, 2);
typedef double loose A(aligned(4));
LAID_OUT(loose, 8, 4);

typedef int spaced A(aligned(32));
extern spaced v;
LAID_OUT(__typeof__(v * 2), 4, 4);
LAID_OUT(__typeof__((spaced)v), 4, 4);
LAID_OUT(__typeof__(-v), 4, 32);

struct long_vector { int v A(vector_size(64)); };
_Static_assert(_Alignof(struct long_vector) == 16 && __alignof__(struct long_vector) == 64, "");

typedef struct later early A(aligned(2));
struct later { long l; };
LAID_OUT(early, 8, 8);
extern spaced declared_twice;
int declared_twice;
LAID_OUT(declared_twice, 4, 32);
enum A(aligned(1), packed) unpacked { UNPACKED };
LAID_OUT(enum unpacked, 4, 4);

typedef enum A(packed) { SMALL } small;
typedef small (A(aligned(8)) on_type), on_name A(aligned(8)), (A(mode(HI), aligned(8)) on_other_type);
LAID_OUT(on_type, 1, 1);
LAID_OUT(small A(aligned(8)), 1, 1);
LAID_OUT(on_name, 1, 8);
LAID_OUT(on_other_type, 2, 8);

typedef int name_then_end [[gnu::aligned(16)]] A(aligned(2));
LAID_OUT(name_then_end, 4, 2);
typedef A(aligned(8)) int name_end_start [[gnu::aligned(16)]] A(aligned(2));
LAID_OUT(name_end_start, 4, 8);

struct repeated_on_array { int (A(aligned(2), aligned(8), aligned(2)) a)[2]; };
LAID_OUT(struct repeated_on_array, 8, 8);
typedef int (A(aligned(2), aligned(8), aligned(2)) repeated_in_typedef)[2];
LAID_OUT(repeated_in_typedef, 8, 2);

typedef int wide A(aligned(32)), narrow A(aligned(1));
struct within_block { char c[17]; wide : 3; char last; };
LAID_OUT(struct within_block, 50, 1);
struct whole_after_moving { char c; wide : 16 A(aligned(2)); char last; };
LAID_OUT(struct whole_after_moving, 35, 1);
struct whole_integer { narrow all : 32; };
LAID_OUT(struct whole_integer, 4, 4);
struct part_of_integer { narrow most : 31; };
LAID_OUT(struct part_of_integer, 4, 1);

typedef float loose_float A(aligned(2));
typedef _Complex float loose_complex A(aligned(2));
extern loose_float real;
extern loose_complex both;
LAID_OUT(__typeof__(1.f + real), 4, 4);
LAID_OUT(__typeof__(both + 1), 8, 2);
LAID_OUT(__typeof__(both + 1.), 16, 8);

typedef _Complex int long_parts A(mode(CDI));
typedef _Complex unsigned byte_parts A(mode(CQI));
_Static_assert(__builtin_types_compatible_p(long_parts, _Complex long), "signed parts");
_Static_assert(__builtin_types_compatible_p(byte_parts, _Complex unsigned char), "unsigned parts");

int main(void) {}
