// The operand of a question to the optimizer does not run: it neither faults nor tells anything about its variables.
#include <fenv.h>
#include <limits.h>
#include <stdlib.h>
#define OPAQUE __attribute__((noipa))

struct node { struct node *next; char *text; int weight; };

OPAQUE static int sum(int x) {
    if (__builtin_constant_p(x + 1)) return -2;
    return (int)((unsigned)x + 1) < x;
}
OPAQUE static int shift(unsigned x, unsigned n) {
    if (__builtin_constant_p(x << n)) return -2;
    return n > 31 ? 1 : (int)(x << n);
}
OPAQUE static int quotient(int x, int y) {
    if (__builtin_constant_p(x / y)) return -2;
    return y ? x / y : 1;
}
OPAQUE static int load(struct node *node) {
    if (__builtin_constant_p(node->weight)) return -2;
    return node ? node->weight : 1;
}
OPAQUE static int scan(unsigned x) {
    if (__builtin_constant_p(__builtin_ctz(x))) return -2;
    return x ? __builtin_ctz(x) : 1;
}
OPAQUE static int size(struct node *node) {
    if (__builtin_object_size(node->text, 0) != -1ul || __builtin_dynamic_object_size(node->next->text, 1) != -1ul) return -2;
    return node ? *node->text : 1;
}
OPAQUE static double ratio(double x, double y) {
    if (__builtin_constant_p(x / y)) return -2;
    return y != 0 ? x / y : 1;
}

#ifdef __OPTIMIZE__
static inline int is_known(const struct node *node, int divisor) { return __builtin_constant_p(node->weight / divisor); }
static inline unsigned long room(const struct node *node) { return __builtin_object_size(node->text + 2, 0); }

OPAQUE static void answers_are_still_found(void) {
    char text[10];
    struct node node = {0, text, 6};
    if (!is_known(&node, 3) || room(&node) != 8) abort();
}
#else
static void answers_are_still_found(void) {}
#endif

int main(void) {
    if (sum(INT_MAX) != 1 || shift(4, 40) != 1 || quotient(1, 0) != 1) abort();
    if (load(0) != 1 || scan(0) != 1 || size(0) != 1) abort();
    if (ratio(1, 0) != 1 || fetestexcept(FE_DIVBYZERO)) abort();
    answers_are_still_found();
}
