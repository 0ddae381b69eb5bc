// A mathematical function that fails sets errno, also for constant arguments and where its result is unused.
// flags: -lm
#include <errno.h>
#include <math.h>

static volatile double infinity = INFINITY, sink;
#define SETS(code, call) (errno = 0, sink = (call), errno == (code))

int main(void) {
    return !(SETS(EDOM, sin(infinity)) && SETS(EDOM, cosf(infinity)) && SETS(EDOM, tanl(infinity))
             && SETS(EDOM, sqrt(-1)) && SETS(EDOM, log(-1)) && SETS(ERANGE, log(0)) && SETS(ERANGE, exp(1000))
             && SETS(ERANGE, exp(-1000)) && SETS(ERANGE, pow(0, -1)) && SETS(EDOM, fmod(1, 0))
             && SETS(ERANGE, ldexp(1, 5000)) && SETS(EDOM, tgamma(-2)) && SETS(EDOM, (acos(2), 0)) && SETS(0, exp(1)));
}
