// A pointer to a nested function carries the variables of the call that made it.
// not interpreted: it runs machine code on the stack
#include <stdarg.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

struct big { long words[5]; };

static int apply(int (*function)(int), int argument) { return function(argument); }

// Knuth's "man or boy" test.
static int man_or_boy(int k, int x1(void), int x2(void), int x3(void), int x4(void), int x5(void)) {
    int b(void) { return man_or_boy(--k, b, x1, x2, x3, x4); }
    return k <= 0 ? x4() + x5() : b();
}

static int sorted(int sign) {
    int values[] = {3, 1, 2};
    int order(const void *a, const void *b) { return sign * (*(const int *)a - *(const int *)b); }
    qsort(values, 3, sizeof *values, order);
    return values[0] * 100 + values[1] * 10 + values[2];
}

static int before_definition(int base) {
    auto int later(int);
    int (*early)(int) = later;
    int extra[base];
    int later(int x) { return extra[0] += x; }
    int (*from_sibling(void))(int) { return later; }
    extra[0] = base;
    CHECK(early == from_sibling());
    apply(early, 1);
    apply(from_sibling(), 2);
    return extra[0];
}

static long every_register(long base) {
    struct big sum(int count, ...) {
        va_list list;
        va_start(list, count);
        while (count--)
            base += va_arg(list, long);
        base += va_arg(list, double);
        va_end(list);
        return (struct big){{[4] = base}};
    }
    __attribute__((ms_abi)) long windows(long a, long b, long c, long d, long e) { return base + a + b + c + d + e; }
    typeof(sum) *volatile first = sum;
    typeof(windows) *volatile second = windows;
    long result = first(7, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 2.0).words[4];
    return result + second(1, 2, 3, 4, 5) + windows(0, 0, 0, 0, 1);
}

int main(void) {
    int one(void) { return 1; }
    int minus_one(void) { return -1; }
    int zero(void) { return 0; }
    CHECK(man_or_boy(10, one, minus_one, minus_one, one, zero) == -67);
    CHECK(sorted(1) == 123 && sorted(-1) == 321);
    CHECK(before_definition(4) == 7);
    CHECK(every_register(10) == 40 + 55 + 41);
}
