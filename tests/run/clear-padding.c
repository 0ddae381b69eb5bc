// `__builtin_clear_padding` clears every bit that belongs to no value, and no other.
#include <stdlib.h>
#include <string.h>

#define LEAVES(type, bytes)                                                  \
    do {                                                                     \
        typeof(type) object;                                                 \
        memset(&object, 0xff, sizeof object);                                \
        __builtin_clear_padding(&object);                                    \
        if (sizeof object != sizeof bytes - 1 || memcmp(&object, bytes, sizeof object)) \
            abort();                                                         \
    } while (0)

#define GAP "\xff\0\xff\xff"
#define EXTENDED "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0"

struct gap { char a; short b; };

int main(void) {
    volatile int two = 2;
    LEAVES(int, "\xff\xff\xff\xff");
    LEAVES(struct gap, GAP);
    LEAVES(long double, EXTENDED);
    LEAVES(_Complex long double, EXTENDED EXTENDED);
    LEAVES(struct gap[two][2], GAP GAP GAP GAP);
    LEAVES(struct { struct gap all[2]; char last; }, GAP GAP "\xff\0");
    LEAVES(struct { int a : 3; int : 2; int b : 1; int : 12; int c : 2; }, "\x27\0\x0c\0");
    LEAVES(union { struct gap all[2]; int bits : 16; char first; }, "\xff\xff\xff\xff" GAP);
    LEAVES(union { char a[3]; short b; }, "\xff\xff\xff\0");
}
