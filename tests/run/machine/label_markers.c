// A label that only marks a place does not stop inlining; one that data also names keeps its one address.
// not interpreted: it can tell whether a function was inlined.
static inline void *here(void) {
marker:
    return &&marker;
}

static inline int agrees_with_its_table(void) {
    static void *volatile table[] = {&&marker};
marker:
    return table[0] == &&marker;
}

__attribute__((noinline)) void *first(void) { return here(); }
__attribute__((noinline)) void *second(void) { return here(); }

int main(void) {
#ifdef __OPTIMIZE__
    if (first() == second()) return 1;
#endif
    return !first() || !agrees_with_its_table();
}
