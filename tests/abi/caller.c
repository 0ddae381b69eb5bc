/* Passes each type where registers are plenty, where they run out, and through `...`. */
#include <assert.h>
#include "types.h"

#define CALL(name, type, members) \
    static void call_##name(void) { \
        assert(is_##name(first_##name(make_##name(10), -7), 20)); \
        name##_t a = make_##name(30), b = make_##name(40); \
        assert(is_##name(crowded_##name(1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6, 7, a, b, 6, 8), 40)); \
        assert(is_##name(a, 30)); \
        name##_t (*make)(int) = make_##name; \
        assert(variadic_##name(9, make(0), make(1), -1, 1.0, make(2), make(3), make(4), make(5), -5, 5.0, make(6), \
                               make(7), make(8)) == 9); \
    }
TYPES(CALL)

int main(void) {
#define RUN(name, type, members) call_##name();
    TYPES(RUN)
}
