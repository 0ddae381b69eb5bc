/* What random programs call and the compiler under test cannot see into. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

typedef unsigned long word;

void show(const char *file, int line, word value) { printf("%s:%d %lx\n", file, line, value); }
word hidden(word value) { return value; }
void *hidden_address(void *address) { return address; }

/* Values at the edges of conversions and of the type. Only choices 15, 31 and so on are not numbers. */
#define EDGY(name, type, huge)                                                                    \
    type name(word choice) {                                                                      \
        static const type values[16] = {0,    1.5,   -2.25, 100,  -0.5,  70000,    3e9,       -3e9, \
                                        1e19, 1.5e19, 1e30, huge, -huge, INFINITY, -INFINITY, NAN}; \
        return values[choice % 16];                                                               \
    }
EDGY(edgy_float, float, FLT_MAX)
EDGY(edgy_double, double, DBL_MAX)
EDGY(edgy_long_double, long double, LDBL_MAX)
EDGY(edgy_float128, __float128, LDBL_MAX)

word take_exceptions(void) {
    int raised = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
    feclearexcept(FE_ALL_EXCEPT);
    return raised;
}

static struct catcher {
    struct _Unwind_Exception exception;
    jmp_buf landing;
    word frame;
} *innermost;

word catch_unwinding(word (*function)(word), word argument) {
    struct catcher own = {.frame = (word)__builtin_frame_address(0)}, *outer = innermost;
    volatile word result = -1;
    innermost = &own;
    if (!setjmp(own.landing)) result = function(argument);
    innermost = outer;
    return result;
}

static _Unwind_Reason_Code stop_at_catcher(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                           struct _Unwind_Exception *exception, struct _Unwind_Context *context,
                                           void *unused) {
    if (_Unwind_GetCFA(context) > innermost->frame) longjmp(innermost->landing, 1);
    return _URC_NO_REASON;
}

/* Runs the cleanups of all frames up to the innermost catch_unwinding, which then returns -1. */
void unwind(void) {
    _Unwind_ForcedUnwind(&innermost->exception, stop_at_catcher, 0);
    abort();
}
