// `may_alias` holds on every kind of type, wherever it is written.
#include <assert.h>

#define ANY __attribute__((may_alias))
typedef void *ANY after_star;
typedef void *after_name ANY;
typedef void (*function_pointer)(void) ANY;
typedef long (ANY nested);
typedef long [[gnu::may_alias]] standard;
enum ANY wide { WIDE = 1L << 40 };
typedef enum { OTHER = 1L << 40 } ANY trailing;
typedef long row[2] ANY;
typedef void *pointers[1][1] ANY;
typedef long repeated ANY;
typedef long repeated;
typedef long late;
typedef long late ANY;
typedef int narrow ANY;
typedef narrow widened __attribute__((mode(DI)));
typedef _Complex float pair ANY;
struct ANY outer { struct { long cells[1]; } inner; };
struct holder { after_name member; };

#define OVERWRITES(type, store)                                      \
    {                                                                \
        double cell[2], *volatile first = cell, *d = first;          \
        void *volatile second = cell;                                \
        type *p = second;                                            \
        *d = 1.1;                                                    \
        store = 0;                                                   \
        assert(*d != 1.1);                                           \
    }

int main(int count, char **words) {
    OVERWRITES(after_star, *p)
    OVERWRITES(after_name, *p)
    OVERWRITES(function_pointer, *p)
    OVERWRITES(nested, *p)
    OVERWRITES(standard, *p)
    OVERWRITES(enum wide, *p)
    OVERWRITES(trailing, *p)
    OVERWRITES(row, (*p)[0])
    OVERWRITES(pointers, (*p)[0][0])
    OVERWRITES(repeated, *p)
    OVERWRITES(late, *p)
    OVERWRITES(widened, *p)
    OVERWRITES(pair, *p)
    OVERWRITES(pair, __imag__ *p)
    OVERWRITES(struct outer, p->inner.cells[0])
    OVERWRITES(struct holder, p->member)
    OVERWRITES(__typeof__(*(after_name *)0), *p)
    OVERWRITES(nested, *(count > 9 ? (long *)words : p))
}
