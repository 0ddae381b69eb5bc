// The types of expressions, and the layout of records.
#include <stddef.h>

#define IS(type, ...) _Static_assert(_Generic((__VA_ARGS__), type: 1, default: 0), #__VA_ARGS__)
#define LAYOUT(size, align, ...) \
    _Static_assert(sizeof(__VA_ARGS__) == size && _Alignof(__VA_ARGS__) == align, #__VA_ARGS__)

struct { unsigned narrow : 31, full : 32; long small : 4; } fields;
enum positive { one = 1 } positive;
enum large { huge = 1L << 40 };
const int *constant;
volatile void *untyped;
int (*open)[], (*closed)[3], n;

IS(int, (char)1 + (unsigned short)1);
IS(long, 1u + 1L);
IS(unsigned long long, 1UL + 1LL);
IS(int, fields.narrow + 0);
IS(unsigned, fields.full + 0);
IS(int, -fields.small);
IS(unsigned, +positive);
IS(unsigned long, huge + 0);
IS(int, 'a');
IS(unsigned short, u'a');
IS(float, 1.f * 1L);
IS(_Complex double, 1.if + 1.0);
IS(const int *, n ? constant : NULL);
IS(const volatile void *, n ? constant : untyped);
IS(void *, n ? (int *)0 : (void *)(n * 0L));
_Static_assert(sizeof *(n ? open : closed) == 12, "composite type");
_Static_assert('\377' == -1 && sizeof L"é" == 8 && sizeof u"😀" == 6 && sizeof "\u00e9" == 3, "literals");

LAYOUT(8, 4, struct { char a; int b : 25; });
LAYOUT(5, 1, struct { char a; int : 0; char b; });
LAYOUT(3, 1, struct { char a; int : 9; });
LAYOUT(5, 1, struct __attribute__((packed)) { char a : 7; int b : 30; });
LAYOUT(6, 2, struct __attribute__((packed)) { char a; int b __attribute__((aligned(2))); });
LAYOUT(32, 16, struct { char a; long double b; });
LAYOUT(2, 2, _Atomic struct { char a[2]; });
enum __attribute__((packed)) packed { tiny = 200 };
LAYOUT(1, 1, enum packed);
LAYOUT(8, 8, int __attribute__((mode(DI))));
#pragma pack(push, 2)
LAYOUT(10, 2, struct { char a; double b; });
#pragma pack(pop)
LAYOUT(16, 8, struct { char a; double b; });

int main(void) {
    struct { unsigned long wide : 40; } value = {1UL << 39};
    return value.wide * 2 != 0 && (value.wide << 1) != 0;
}
