#include <assert.h>
#include <string.h>

struct mixed { char before; int a : 12, b : 12; char after; unsigned c : 1; _Bool d : 1; long e : 40; unsigned f : 16; };
struct __attribute__((packed)) straddling { unsigned low : 3; unsigned long wide : 64; __int128 huge : 100; int top : 5; };
struct arithmetic { unsigned long a : 40; unsigned b : 31; };

int main(void) {
    struct mixed m;
    memset(&m, 0x55, sizeof m);
    assert((m.a = 0x800) == -2048);
    m.b = 2047;
    assert(++m.b == -2048 && m.b-- == -2048 && m.b == 2047);
    m.c = 2, m.d = 2, m.e = -3, m.f = 0x12345;
    assert(m.a == -2048 && !m.c && m.d && m.e == -3 && m.f == 0x2345);
    assert(m.before == 0x55 && m.after == 0x55);

    struct straddling s = {5, 0x8000000000000001, -((__int128)1 << 98), -16};
    s.wide += 2;
    s.huge |= 9;
    assert(s.low == 5 && s.wide == 0x8000000000000003 && s.huge == 9 - ((__int128)1 << 98) && s.top == -16);

    /* A field wider than `int` computes in its own width; a narrower one is promoted to `int`. */
    struct arithmetic w = {0xffffffffff, 1};
    assert(w.a + 1 == 0 && w.a << 8 == 0xffffffff00 && w.b - 2 < 0);
}
