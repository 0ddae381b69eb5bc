// A structure or union with a member of variable size is laid out, copied and passed as by GCC.
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())
#define MEMBERS(n) char tag; short a[n]; int b; struct { char c[n]; double d; }; union { char u[n]; short v; } w; char e

static void layout(int n) {
    struct fixed { MEMBERS(3); };
    struct varying { MEMBERS(n); };
    struct __attribute__((packed)) tight { char a[n]; int b; long tail[]; };
    n = 100;
    CHECK(sizeof(struct varying) == sizeof(struct fixed) && _Alignof(struct varying) == _Alignof(struct fixed));
    CHECK(offsetof(struct varying, b) == offsetof(struct fixed, b));
    CHECK(offsetof(struct varying, d) == offsetof(struct fixed, d));
    CHECK(offsetof(struct varying, w.u[2]) == offsetof(struct fixed, w.u[2]));
    CHECK(offsetof(struct varying, e) == offsetof(struct fixed, e));
    CHECK(sizeof(struct tight) == 7 && offsetof(struct tight, tail) == 7);
    CHECK(sizeof(union { char a[n]; long b; short c[n / 2 + 3]; }) == 112);
    CHECK(offsetof(struct { char a[n + 1]; int b; }, b) == 104);

    struct varying all[2];
    struct fixed seen;
    memset(all, 0, sizeof all);
    all[1].d = 2.5;
    all[1].e = 'e';
    all[0] = all[1];
    memcpy(&seen, all, sizeof seen);
    CHECK(seen.d == 2.5 && seen.e == 'e' && &all[1] - &all[0] == 1);
}

static void bit_fields(int n) {
    struct bits { char a[n]; int low : 7; unsigned wide : 30; int : 0; char last : 2; } s;
    memset(&s, 0, sizeof s);
    s.low = -1;
    s.wide = 0x20000001;
    s.last = 1;
    CHECK(sizeof s == 12 && memcmp(&s, "\0\0\0\xff\0\0\0\x10\1\0\0", 12) == 0);
    CHECK(s.low == -1 && s.wide == 0x20000001);
}

static __attribute__((noinline)) int last_of(int n, ...) {
    struct { char text[n]; int count; } s;
    va_list list;
    va_start(list, n);
    s = va_arg(list, typeof(s));
    int extra = va_arg(list, int);
    va_end(list);
    return s.count + s.text[n - 1] + extra;
}

static void passing(int n) {
    struct node { struct node *next; char text[n]; int count; } nodes[2], copy;
    struct node bump(struct node given) {
        int next(void) { return given.count + 1; }
        given.count = next();
        return given;
    }
    nodes[0].next = nodes;
    nodes[1].count = 0;
    int follow(void) { return (nodes[0].next + 1)->count; }

    copy = bump(bump(nodes[1]));
    CHECK(copy.count == 2 && follow() == 0);
    CHECK((n ? copy : nodes[1]).count == 2);
    copy = ({ struct node inner; inner = bump(copy); inner; });
    CHECK(copy.count == 3);

    // The stack would not hold the temporaries of all iterations.
    for (int i = 0; bump(copy).count && i < 3000; nodes[1] = bump(nodes[1]), i++) {
        int count = bump(copy).count;
        switch (bump(copy).count - count) {
        case 0:
            copy = bump(copy);
        }
    }
    CHECK(copy.count == 3003 && follow() == 3000);

    struct { char text[n]; int count; } plain;
    plain.text[n - 1] = 1;
    plain.count = 20;
    CHECK(last_of(n, plain, 300) == 321);
}

int main(void) {
    layout(3);
    bit_fields(3);
    passing(5001);
}
