// A pure or const function still writes the structure that it returns, and reads one that it is passed.
#include <assert.h>

struct large { long a, b, c; };

__attribute__((pure)) static inline struct large inlined(const long *p) { return (struct large){*p, 2, 3}; }
__attribute__((pure, noipa)) static struct large loaded(const long *p) { return (struct large){1, *p, 3}; }
__attribute__((const, noipa)) static struct large made(long c) { return (struct large){1, 2, c}; }
__attribute__((const, noipa)) static long last(struct large s) { return s.c; }
__attribute__((const, noipa, ms_abi)) static long first(struct large s) { return s.a; }

int main(void) {
    long n = 7;
    assert(inlined(&n).a == 7 && loaded(&n).b == 7 && made(8).c == 8 && made(8).c + made(9).c == 17);
    struct large s = {4, 5, 6};
    for (int i = 0; i < 100; i++, s.a++, s.c++) assert(last(s) == 6 + i && first(s) == 4 + i);
}
