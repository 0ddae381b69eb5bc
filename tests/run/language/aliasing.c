/* Overlaps that C or GCC allows, which type-based analysis must not rule out. */
#include <assert.h>
#include <string.h>

#define OPAQUE __attribute__((noipa))

struct inner { long pad; int x; int row[2]; };
struct outer { int first; struct inner inner; };
union pun { float f; unsigned u; unsigned short halves[2]; };
typedef short __attribute__((may_alias)) any_short;

OPAQUE static int by_sign(int *i, unsigned *u) { *i = 1; *u = 2; return *i; }
OPAQUE static int by_char(int *i, char *c) { *i = 1; *c = 2; return *i; }
OPAQUE static int by_attribute(int *i, any_short *s) { *i = 1; *s = 2; return *i; }
OPAQUE static int by_member(struct outer *o, struct inner *n) { o->inner.x = 1; n->x = 2; return o->inner.x; }
OPAQUE static int by_element(struct inner *n, int *i, int k) { n->row[k] = 1; *i = 2; return n->row[k]; }
OPAQUE static int by_copy(int *i, struct inner *n) { *i = 1; *n = (struct inner){0, 2}; return *i; }
OPAQUE static int by_union(union pun *p, union pun *q, int k) { p->halves[k] = 1; q->f = 1; return p->halves[k]; }

int main(void) {
    int i;
    struct outer o;
    union pun p;
    assert(by_sign(&i, (unsigned *)&i) == 2 && by_char(&i, (char *)&i) == 2 && by_attribute(&i, (any_short *)&i) == 2);
    assert(by_member(&o, &o.inner) == 2 && by_element(&o.inner, &o.inner.row[1], 1) == 2);
    assert(by_copy(&o.inner.x, &o.inner) == 2 && by_union(&p, &p, 1) == 0x3f80);
}
