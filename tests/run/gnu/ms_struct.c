// Bit-fields that take whole units of their types.
#include <assert.h>
#include <stddef.h>
#include <string.h>

#define MS __attribute__((ms_struct))
#define HAS(type, size, align) static_assert(sizeof(type) == size && _Alignof(type) == align, #type)

struct MS mixed { char a : 2; int b : 3; unsigned c : 4; char d; };
struct __attribute__((gcc_struct)) usual { char a : 2; int b : 3; unsigned c : 4; char d; };
struct MS full { short a : 9, b : 9; };
struct MS lone_gap { char a; long : 0; char b; };
struct MS gap { char a : 1; long : 0; char b; };
struct MS unnamed { char a; int : 3; };
struct MS __attribute__((packed)) packed { char a; int b : 3; short c : 3; };
union MS either { char a; int : 3; };
#pragma pack(2)
struct limited { char a; long b : 3; char c; } MS;
#pragma pack()

HAS(struct mixed, 12, 4);
HAS(struct usual, 4, 4);
HAS(struct full, 4, 2);
HAS(struct lone_gap, 2, 1);
HAS(struct gap, 16, 8);
HAS(struct unnamed, 8, 4);
HAS(struct packed, 7, 1);
HAS(union either, 4, 4);
HAS(struct limited, 12, 2);
static_assert(offsetof(struct limited, c) == 10, "");

static struct mixed fixed = {1, -1, 9, 5};

int main(void) {
    assert(memcmp(&fixed, "\1\0\0\0\x4f\0\0\0\5\0\0", 12) == 0);
    fixed.b = 2;
    fixed.c++;
    assert(memcmp(&fixed, "\1\0\0\0\x52\0\0\0\5\0\0", 12) == 0);
}
