// Members and designators reach through any number of anonymous structures and unions.
#include <assert.h>
#include <stddef.h>

#define LEVEL(n, inside) int a##n; struct { inside }; int z##n;
#define FOUR(n, inside) LEVEL(n##0, LEVEL(n##1, LEVEL(n##2, LEVEL(n##3, inside))))
struct deep {
    FOUR(0, FOUR(1, FOUR(2, union { float real; unsigned word; }; unsigned bits : 3; const struct { int fixed; };)))
};
static struct deep data = {.word = 7, .a01 = 1, .bits = 5, 6, 8, .a23 = 2, .a12 = 3, {.a20 = 4}, 9};

__attribute__((noipa)) static unsigned pun(struct deep *p) {
    p->word = 0;
    p->real = 1;
    return p->word;
}

int main(void) {
    struct deep local = {.word = 7, .a01 = 1, .bits = 5, 6, 8, .a23 = 2, .z00 = 3};
    assert(local.word == 7 && local.a01 == 1 && local.bits == 5 && local.fixed == 6 && local.z23 == 8);
    assert(local.a23 == 2 && local.z00 == 3 && local.a00 == 0 && local.a22 == 0 && local.z11 == 0);
    assert(data.a01 == 1 && data.a12 == 3 && data.a20 == 4 && data.z12 == 9 && data.word == 0);
    assert(offsetof(struct deep, word) == 48 && offsetof(struct deep, z23) == 60);
    assert(_Generic(&local.fixed, const int *: 1, default: 0) && pun(&local) == 0x3f800000);
}
