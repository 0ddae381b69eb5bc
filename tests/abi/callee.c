/* Checks what arrives, and returns a value of the same type. */
#include <assert.h>
#include "types.h"

#define DEFINE(name, type, members) \
    name##_t first_##name(name##_t a, int after) { \
        assert(is_##name(a, 10) && after == -7); \
        return make_##name(20); \
    } \
    name##_t crowded_##name(long i1, long i2, long i3, long i4, long i5, double d1, double d2, double d3, double d4, \
                            double d5, double d6, double d7, name##_t a, name##_t b, long after, double last) { \
        assert(i1 == 1 && i2 == 2 && i3 == 3 && i4 == 4 && i5 == 5 && after == 6); \
        assert(d1 == 1 && d2 == 2 && d3 == 3 && d4 == 4 && d5 == 5 && d6 == 6 && d7 == 7 && last == 8); \
        assert(is_##name(a, 30) && is_##name(b, 40)); \
        a = b; \
        return a; \
    } \
    int variadic_##name(int count, ...) { \
        va_list list; \
        va_start(list, count); \
        for (int i = 0; i < count; i++) { \
            assert(is_##name(va_arg(list, PROMOTED(name##_t)), i)); \
            if (i % 4 == 1) assert(va_arg(list, int) == -i && va_arg(list, double) == i); \
        } \
        va_end(list); \
        return count; \
    }
TYPES(DEFINE)
