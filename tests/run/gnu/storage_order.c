// Records whose numbers are stored big-endian.
// flags: -Wno-scalar-storage-order
#include <assert.h>
#include <stddef.h>
#include <string.h>

#define BIG __attribute__((scalar_storage_order("big-endian")))
#define HOLDS(object, text) assert(memcmp(&(object), text, sizeof text - 1) == 0)

struct BIG header { unsigned version : 4, length : 4; int offset : 13, : 3; char ttl; unsigned sum; short ports[2][2]; };
#define HEADER {4, 5, -2, 64, 0x01020304, {{1, 2}, {3, -4}}}
#define HEADER_BYTES "\x45\xff\xf0\x40\1\2\3\4\0\1\0\2\0\3\xff\xfc"

static const struct header fixed = HEADER;
static int folded[] = {fixed.offset, fixed.sum, fixed.ports[1][1]};
static_assert(offsetof(struct header, ports[1][1]) == 14, "");

static void integers(int one) {
    struct header header = HEADER;
    HOLDS(fixed, HEADER_BYTES);
    HOLDS(header, HEADER_BYTES);
    assert(folded[0] == -2 && folded[1] == 0x01020304 && folded[2] == -4);

    const struct header *view = &header;
    assert(view->version == 4 && view->offset == -2 && view->ports[one][one] == -4 && *view->ports[1] == 3);
    assert(header.sum++ == 0x01020304 && (header.length += 12) == 1 && (header.offset = 0x123) == 0x123);
    one[header.ports[0]] <<= 8;
    __asm__("" : "+r"(header.sum));
    HOLDS(header, "\x41\x09\x18\x40\1\2\3\5\0\1\2\0");
}

static void other_numbers(int one) {
    struct BIG numbers { float f; enum { seven = 7 } e; double d; _Complex float z; unsigned short text[4]; __int128 wide; };
    static struct numbers fixed = {1, seven, -2, __builtin_complex(1.0f, 2.0f), u"ab", 3};
    struct numbers made = {one, seven, -2 * one, __builtin_complex(1.0f, 2.0f * one), u"ab", 3 * one};
    HOLDS(fixed, "\x3f\x80\0\0\0\0\0\7\xc0\0\0\0\0\0\0\0\x3f\x80\0\0\x40\0\0\0\0a\0b");
    assert(memcmp(&fixed, &made, sizeof made) == 0 && ((char *)&made)[47] == 3);

    made.z *= made.d;
    __real__ made.z += made.f;
    assert(made.z == __builtin_complex(-1.0f, -4.0f) && made.wide == 3 && made.text[one] == 'b');

    struct BIG { _Float128 quad; short many[300]; } large = {one, {[0 ... 299] = one}};
    assert(large.quad == 1 && ((char *)&large)[0] == 0x3f && large.many[299] == 1 && ((char *)&large)[17] == 1);
}

// Pointers, and the records inside, keep their own order.
static void exceptions(int one) {
    struct plain { short n; };
    struct BIG { struct plain inner; struct { short anonymous; }; short own; int *pointer; } outer = {{1}, {2}, 3, &one};
    HOLDS(outer, "\1\0\2\0\0\3");
    assert(*&outer.pointer == &one && *outer.pointer == 1);

    union BIG word { unsigned whole; unsigned char bytes[4]; unsigned top : 4; } word = (union word)0x12345678u;
    assert(word.bytes[0] == 0x12 && word.top == 1);

    struct BIG { char text[one]; short after; } varying;
    varying.after = 1;
    assert(((char *)&varying)[3] == 1);
}

static void through_typedef(void) {
    struct pair { short first; struct { short inner; }; short last; };
    typedef struct pair BIG Swapped;
    Swapped swapped = {.last = 3, .first = 1, .inner = 2};
    struct pair pair = {.last = 3, .first = 1, .inner = 2};
    HOLDS(swapped, "\0\1\2\0\0\3");
    HOLDS(pair, "\1\0\2\0\3\0");
    assert(swapped.last == 3 && swapped.inner == 2 && !__builtin_types_compatible_p(Swapped, struct pair));
}

#pragma scalar_storage_order big-endian
struct { short n; } by_pragma = {1};
struct __attribute__((scalar_storage_order("little-endian"))) { short n; } overridden = {1};
struct sparse { unsigned short a : 3, : 7, b : 2; };
#pragma scalar_storage_order default
struct { short n; } after_pragma = {1};

int main(int count, char **words) {
    integers(count);
    other_numbers(count);
    exceptions(count);
    through_typedef();
    HOLDS(by_pragma, "\0\1");
    HOLDS(overridden, "\1\0");
    HOLDS(after_pragma, "\1\0");

    struct sparse sparse;
    memset(&sparse, -1, sizeof sparse);
    __builtin_clear_padding(&sparse);
    HOLDS(sparse, "\xe0\x30");
}
