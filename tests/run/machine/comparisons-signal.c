// An ordering raises the invalid exception for a quiet NaN; equality, isless and a guarded ordering do not.
#include <fenv.h>
#include <math.h>
static volatile int sink;
#define RAISES(test) (feclearexcept(FE_ALL_EXCEPT), sink = (test), fetestexcept(FE_INVALID) != 0)
#define CHECK(name, T) \
    __attribute__((noinline)) static int name##_guarded(T x, T y) { return !isnan(x) && x < y; } \
    static int name(void) { \
        static volatile T nan = NAN, one = 1; \
        return RAISES(nan < one) && RAISES(nan >= one) && !RAISES(nan == one) && !RAISES(isless(nan, one)) && \
               !RAISES(isfinite(nan)) && !RAISES(name##_guarded(nan, one)); \
    }
CHECK(narrow, float)
CHECK(wide, double)
CHECK(extended, long double)
int main(void) { return !(narrow() && wide() && extended()); }
