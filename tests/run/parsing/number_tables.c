// flags: -w
// A number that stands alone in a static initializer must give the bytes that it gives in parentheses.
#include <stdlib.h>
#include <string.h>

#define ALONE(x) x
#define WRAPPED(x) (x)
#define COMPARE(type, bounds, LIST) do { \
    static type alone bounds = {LIST(ALONE)}; \
    static type wrapped bounds = {LIST(WRAPPED)}; \
    if (sizeof alone != sizeof wrapped || memcmp(alone, wrapped, sizeof alone)) abort(); \
} while (0)

#define INTEGERS(N) N(1), N(0), N(0), N(-1), N(-0), N(127), N(128), N(-128), N(-129), N(255), N(256), N(0x7fff), \
    N(017), N(-1u), N(-0x80000000), N(-2147483648), N(0xffffffffUL), N(16777217), N(-16777216), N(9007199254740993), \
    N(0xffffffffffffffff), N(-9223372036854775807LL), N(0b11), N(2 + 3), N(-2 * 3), N('a'), N(4), N(0)
#define FLOATS(N) N(0.5), N(0.1f), N(-0.1), N(-0.0), N(-0.0f), N(0.), N(.25e2), N(1e-40), N(1e-50), N(1e39), \
    N(16777217.0), N(16777217.0f), N(-3), N(0x1.8p1), N(1.1L), N(-1.0649863e-07F), N(2.5)
#define DESIGNATED(N) N(1), N(2), N(3), N(4), [1] = N(0), N(7), [9000] = N(5), N(0), N(6), [5 ... 7] = N(8), N(9), N(10)

struct row { char tag; short cells[3]; int bits : 5; float weight; union { char c; long l; } u; };
struct flexible { int count; short rest[]; } flexible = {3, {4, 5, -6}};
struct { void *address; int numbers[3]; } overridden[1] = {{&flexible, {1, 2, 3}}, [0].numbers[0] = 0, 0};

int main(void) {
    COMPARE(char, [], INTEGERS);
    COMPARE(unsigned char, [], INTEGERS);
    COMPARE(short, [40], INTEGERS);
    COMPARE(int, [5], INTEGERS);
    COMPARE(unsigned, [][3], INTEGERS);
    COMPARE(long, [], INTEGERS);
    COMPARE(unsigned long, [], INTEGERS);
    COMPARE(__int128, [], INTEGERS);
    COMPARE(_Bool, [], INTEGERS);
    COMPARE(float, [], INTEGERS);
    COMPARE(double, [], INTEGERS);
    COMPARE(struct row, [], INTEGERS);
    COMPARE(float, [], FLOATS);
    COMPARE(double, [], FLOATS);
    COMPARE(short, [], DESIGNATED);

    if (flexible.rest[1] != 5 || flexible.rest[2] != -6) abort();
    if (overridden[0].numbers[1] != 0 || overridden[0].numbers[2] != 3) abort();
    return 0;
}
