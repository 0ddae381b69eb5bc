// Under -ftrapv every signed overflow stops the program, and nothing else does.
// flags: -ftrapv -w
#include <inttypes.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static sigjmp_buf back;
static int failures;
static volatile __int128 sink;
static void trapped(int number) { siglongjmp(back, 1); }

#define EXPECT(traps, expression)                                      \
    do {                                                               \
        volatile int finished = 0;                                     \
        if (!sigsetjmp(back, 1)) sink = (expression), finished = 1;    \
        if (finished == traps) failures += puts(#expression) >= 0;     \
    } while (0)

#define WIDTH(T, largest)                                              \
    do {                                                               \
        static volatile T most = (largest), least = -(largest) - 1, minus_one = -1, x; \
        EXPECT(1, most + 1);                                           \
        EXPECT(1, least - 1);                                          \
        EXPECT(1, most * 2);                                           \
        EXPECT(1, -least);                                             \
        EXPECT(1, least / minus_one);                                  \
        EXPECT(1, least / -1);                                         \
        EXPECT(1, least % minus_one);                                  \
        EXPECT(1, (x = most, x++));                                    \
        EXPECT(1, (x = least, --x));                                   \
        EXPECT(1, (x = most, x *= 3));                                 \
        EXPECT(1, (x = least, x /= -1));                               \
        EXPECT(1, most + 1 > most);                                    \
        EXPECT(1, (largest) + 1);                                      \
        EXPECT(1, -(-(largest) - 1));                                  \
        EXPECT(0, -most + minus_one);                                  \
        EXPECT(0, most / minus_one);                                   \
    } while (0)

typedef int ints __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(16)));

int main(void) {
    signal(SIGABRT, trapped);
    WIDTH(int, INT_MAX);
    WIDTH(long, LONG_MAX);
    WIDTH(__int128, (__int128)(~(unsigned __int128)0 >> 1));

    static volatile int least = INT_MIN;
    static volatile long long_least = LONG_MIN;
    EXPECT(1, abs(least));
    EXPECT(1, abs(INT_MIN));
    EXPECT(1, labs(long_least));
    EXPECT(1, llabs(long_least));
    EXPECT(1, imaxabs(long_least));
    EXPECT(1, least < 0 ? -least : least);
    EXPECT(0, labs(least));
    EXPECT(0, 0u - least);

    static volatile short narrow = SHRT_MAX;
    EXPECT(0, narrow++);
    static volatile ints lanes = {0, INT_MIN};
    static volatile shorts short_lanes = {0, SHRT_MAX};
    EXPECT(1, (lanes + lanes)[1]);
    EXPECT(1, (-lanes)[1]);
    EXPECT(0, (lanes + 1)[1]);
    EXPECT(1, (short_lanes + 1)[1]);

    static const int wrapped = INT_MAX + 1;
    enum { WRAPPED = INT_MAX + 1 };
    return failures + (wrapped != WRAPPED);
}
