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

int main(void) {}
