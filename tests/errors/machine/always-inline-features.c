// flags: -O2 -msse3
#define FORCED static inline __attribute__((always_inline))

FORCED int later(int);
FORCED int plain(int x) { return x + 1; }
FORCED __attribute__((target("popcnt"))) int count(int x) { return __builtin_popcount(x); }

__attribute__((target("sse4.2"))) int has_more(int x) { return count(x) + plain(x); }
int dead(int x) { return sizeof x > 8 ? count(x) : 0; }
int by_pointer(int x) {
    int (*function)(int) = count;
    return function(x);
}

int lacks(int x) { return count(x); } // error: 'count': target specific option mismatch (the caller lacks popcnt)
int before_the_body(int x) { return later(x); } // error: 'later': target specific option mismatch
__attribute__((target("no-sse3"))) int narrowed(int x) { return plain(x); } // error: the caller lacks sse3

#pragma GCC target("bmi")
FORCED int later(int x) { return x & (x - 1); }
