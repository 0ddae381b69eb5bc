// A complex literal is a constant to __builtin_constant_p, and a complex variable is not.
#include <assert.h>

static int literal = __builtin_constant_p(1.0i);
_Complex double variable = 1.0i;

int main(void) {
    assert(literal && __builtin_constant_p(2.0f + 1.0fi) && __builtin_constant_p(3i));
    assert(!__builtin_constant_p(variable) && !__builtin_constant_p(variable * 1.0i));
}
