// Recursion that becomes a loop or is inlined into itself gives the same results, and what needs a frame keeps one.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())
static volatile int one = 1;

int gcd(int x, int y) { return y ? gcd(y, x % y) : x; }
unsigned horner(unsigned n) { return n ? 3 * horner(n - 1) + n : 7; }
int alternating(int n) { return n ? n - alternating(n - 1) : 100; }
int descending(int n) { return n ? descending(n - 1) - n : 100; }
unsigned mask(unsigned n) { return n ? ~(1u << n) & mask(n - 1) : 0xff; }
unsigned mixed(unsigned n) { return !n ? 1 : n & 1 ? mixed(n - 1) ^ n : mixed(n - 1) + n; }
short wrapping(short n) { return n ? n * 100 + wrapping(n - 1) : -5; }
unsigned char parity(unsigned n) { return n ? !parity(n - 1) : 7; }
int truth(int n) { return n ? truth(n - 1) != 0 : 5; }
int low_byte(int n) { return n ? (signed char)low_byte(n - 1) : 0x1234; }
double in_order(int n) { return n ? in_order(n - 1) + (n == 1 ? -1e30 : 1) : 1e30; }

// In the order of the loop, the first two terms would overflow.
static const int terms[] = { 0, -2000000000, 2000000000, 2000000000, -2000000000 };
int partial(int n) { return n ? terms[n] + partial(n - 1) : 0; }

struct pair { long first, second; };
struct pair swapped(int n, long a, long b) { return n ? swapped(n - 1, b, a) : (struct pair){ a, b }; }
struct pair crossed(int n) {
    if (!n) return (struct pair){ 1, 2 };
    struct pair below = crossed(n - 1);
    return (struct pair){ below.second, below.first };
}

struct large { long parts[4]; };
long rotated(struct large s, int n) {
    return n ? rotated((struct large){ { s.parts[1], s.parts[2], s.parts[3], s.parts[0] } }, n - 1) : s.parts[0];
}

struct link { struct link *up; int value; };
int chain(struct link *up, int n) {
    struct link here = { up, n };
    return n ? chain(&here, n - 1) : up->value * 10 + up->up->value;
}

static int *seen;
int published(int n) {
    int own = n;
    if (!n) return *seen + own;
    seen = &own;
    return published(n - 1);
}

int sized(int *before, int n) {
    int array[n + 1];
    array[0] = n;
    return n ? sized(array, n - 1) : before[0];
}

int variadic(int n, ...) {
    va_list list;
    va_start(list, n);
    int value = va_arg(list, int);
    va_end(list);
    return n ? variadic(n - 1, value * 2) : value;
}

static int order;
static void note(int *n) { order = order * 10 + *n; }
int cleaned(int n) {
    __attribute__((cleanup(note))) int own = n;
    return n < 3 ? cleaned(n + 1) : 0;
}

static int counter;
int reads_after(int n) {
    if (!n) return counter = 5;
    int below = reads_after(n - 1);
    return below + counter;
}

static jmp_buf escape;
int divides_after(int n, int divisor) {
    if (!n) longjmp(escape, 1);
    if (n < 0) return 0;
    int below = divides_after(n - 1, divisor);
    return below + 100 / divisor;
}

struct tree { struct tree *left, *right; int value; };
int sum(struct tree *t) { return t ? sum(t->left) + sum(t->right) + t->value : 0; }
_Bool holds(struct tree *t, int v) { return t && (t->value == v || holds(t->left, v) || holds(t->right, v)); }

long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
long choose(int n, int k) { return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k); }
int common(const char *a, const char *b) {
    if (!*a || !*b) return 0;
    if (*a == *b) return 1 + common(a + 1, b + 1);
    int left = common(a + 1, b), right = common(a, b + 1);
    return left > right ? left : right;
}
long counted(int n) { return counter++, n < 2 ? n : counted(n - 1) + counted(n - 2); }
int ackermann(int m, int n) { return !m ? n + 1 : !n ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1)); }

int main(void) {
    CHECK(gcd(84 * one, 36) == 12);
    CHECK(horner(3 * one) == 207);
    CHECK(alternating(3 * one) == -98 && descending(3 * one) == 94);
    CHECK(mask(3 * one) == 0xf1 && mixed(4 * one) == 5);
    CHECK(wrapping(30 * one) == (short)46495);
    CHECK(parity(0 * one) == 7 && parity(one) == 0 && parity(2 * one) == 1);
    CHECK(truth(0 * one) == 5 && truth(2 * one) == 1);
    CHECK(low_byte(0 * one) == 0x1234 && low_byte(2 * one) == 0x34);
    CHECK(in_order(3 * one) == 2);
    CHECK(partial(3 * one) == 2000000000);
    CHECK(swapped(3 * one, 1, 2).first == 2 && crossed(3 * one).first == 2);
    CHECK(rotated((struct large){ { 1, 2, 3, 4 } }, 6 * one) == 3);
    CHECK(chain(0, 4 * one) == 12 && published(3 * one) == 1 && sized(0, 3 * one) == 1);
    CHECK(variadic(3 * one, 1) == 8);
    CHECK(cleaned(one) == 0 && order == 321);
    CHECK(reads_after(2 * one) == 15);
    if (!setjmp(escape)) divides_after(2 * one, one - 1), abort();

    struct tree nodes[40];
    for (int i = 0; i < 40; i++)
        nodes[i] = (struct tree){ i < 20 ? &nodes[2 * i + 1] : 0, i < 19 ? &nodes[2 * i + 2] : 0, i * one };
    CHECK(sum(nodes) == 780 && holds(nodes, 30) && !holds(nodes, 40));

    long earlier = 1, current = 0;
    for (int n = 0; n < 12; n++) {
        CHECK(fibonacci(n * one) == current);
        current += earlier;
        earlier = current - earlier;
    }
    CHECK(choose(9 * one, 4) == 126 && common("abcbd" + one, "bdcab") == 3);
    counter = 0;
    CHECK(counted(8 * one) == 21 && counter == 67);
    CHECK(ackermann(2 * one, 3) == 9);
}
