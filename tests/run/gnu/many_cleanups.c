// More guards than a jump has copies of: each way out must run exactly those that it passes, innermost first.
#include <assert.h>

static int order[200], count;
static void done(int *number) { order[count++] = *number; }

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define ONE(n) int JOIN(guarded, __COUNTER__) __attribute__((cleanup(done))) = n;
#define FIVE(n) ONE(n) ONE(n + 1) ONE(n + 2) ONE(n + 3) ONE(n + 4)
#define TWENTY(n) FIVE(n) FIVE(n + 5) FIVE(n + 10) FIVE(n + 15)

static void expect(int first, int last) {
    assert(count == first - last + 1);
    for (int i = 0; i < count; i++) assert(order[i] == first - i);
    count = 0;
}

struct pair { long whole; double real; };

static struct pair leave(int way) {
    ONE(0)
    for (int round = 0; round < 2; round++) {
        if (round) return expect(40, 1), (struct pair){ 1, 0.5 };
        TWENTY(1)
        if (way == 0) goto outside;
        {
            TWENTY(21)
            if (way == 1) continue;
            if (way == 2) break;
            if (way == 3) goto between;
            if (way == 4) goto outside;
            if (way == 5) return (struct pair){ 5, 2.5 };
        }
    between:
        expect(40, 21);
        return (struct pair){ 3, 1.5 };
    }
outside:
    expect(way ? 40 : 20, 1);
    return (struct pair){ way, 0 };
}

#define ARRAY(n) volatile char JOIN(array, n)[size]; JOIN(array, n)[size - 1] = 1;
#define ARRAYS ARRAY(__COUNTER__) ARRAY(__COUNTER__) ARRAY(__COUNTER__) ARRAY(__COUNTER__) ARRAY(__COUNTER__)

// Would overflow the stack if the arrays were not freed.
static void again(int size, int rounds) {
top:;
    ARRAYS ARRAYS ARRAYS ARRAYS
    if (--rounds) goto top;
}

int main(void) {
    static const double reals[] = { 0, 0.5, 0, 1.5, 0, 2.5, 1.5 };
    for (volatile int way = 0; way < 7; way++) {
        struct pair result = leave(way);
        assert(result.whole == (way == 6 ? 3 : way) && result.real == reals[way]);
        expect(way == 5 ? 40 : result.whole == 3 ? 20 : 0, 0);
    }
    volatile int size = 4096;
    again(size, 10000);
}
