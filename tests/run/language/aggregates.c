#include <assert.h>

struct pair { int a, b; };
struct big { long v[5]; };

static struct big shared = {{1, 2, 3, 4, 5}};

/* Reads `shared` while its result, which will be assigned to `shared`, is being built. */
__attribute__((noinline)) static struct big reversed(void) {
    return (struct big){{shared.v[4], shared.v[3], shared.v[2], shared.v[1], shared.v[0]}};
}

__attribute__((noinline)) static struct big doubled(struct big b) {
    for (int i = 0; i < 5; i++) b.v[i] *= 2;
    return b;
}

static struct pair swapped(struct pair p) { return (struct pair){p.b, p.a}; }

int main(int argc, char **argv) {
    shared = reversed();
    assert(shared.v[0] == 5 && shared.v[4] == 1);
    struct big own = doubled(shared);
    own = doubled(own);
    assert(own.v[0] == 20 && shared.v[0] == 5 && doubled(own).v[argc] == 32);

    struct pair p = {1, 2}, q, r;
    q = r = p = swapped(p);
    assert(q.a == 2 && r.b == 1 && (argc ? swapped(q) : q).a == 1 && (q = swapped(q)).b == 2);

    for (int round = 0; round < 2; round++) {
        struct { char text[8]; struct pair pairs[3]; union { char c; long l; } u; } mixed = {"ab", {[1] = p, [1].b = 9}};
        assert(mixed.text[1] == 'b' && !mixed.text[7] && !mixed.pairs[2].b && mixed.pairs[1].b == 9 && !mixed.u.c);
        mixed.text[7] = mixed.pairs[2].b = mixed.u.c = 1;
    }
}
