// The padding of a `_BitInt` may hold anything: in memory, in an argument and in a result.
// not interpreted: it calls through the wrong type on purpose.
// flags: -std=c23
#include <assert.h>
#include <stdarg.h>
#include <string.h>

typedef _BitInt(7) tiny;
typedef unsigned _BitInt(20) medium;
typedef unsigned _BitInt(70) wide;
#define OPAQUE [[gnu::noipa]] static

OPAQUE long take(medium m, wide w) { return m + (long)(w >> 64); }
OPAQUE unsigned __int128 all_ones(void) { return -1; }
OPAQUE long next(int count, ...) {
    va_list list;
    va_start(list, count);
    return va_arg(list, medium);
}

int main(void) {
    struct { tiny t; wide w; } stored;
    memset(&stored, 0x41, sizeof stored);
    assert(stored.t == -63 && stored.w >> 64 == 1);
    assert(__atomic_load_n(&stored.t, __ATOMIC_SEQ_CST) == -63);
    assert(__atomic_exchange_n(&stored.t, 63, __ATOMIC_SEQ_CST) == -63);
    assert(__atomic_add_fetch(&stored.t, 1, __ATOMIC_SEQ_CST) == -64);
    assert(__sync_bool_compare_and_swap(&stored.t, -64, 0));

    void *volatile function = take;
    assert(((long (*)(long, long, long))function)(-1, -1, -1) == 0xfffff + 63);
    function = all_ones;
    assert(((wide (*)(void))function)() >> 64 == 63 && ((medium (*)(void))function)() == 0xfffff);
    assert(next(1, -1) == 0xfffff);
}
