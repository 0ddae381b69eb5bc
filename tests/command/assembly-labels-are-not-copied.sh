# A function whose assembly defines a named label stays in one piece. One with a local label is inlined.
cat >in.c <<'END'
static void named(void) { __asm__ volatile("only_once: nop"); }
static void local(void) { __asm__ volatile("1: nop"); }
void first(void) { named(), local(); }
void second(void) { named(), local(); }
END
weft -O2 -c -fopt-info -fopt-info-missed in.c 2>said
has 'not inlined named, unless this is its only call: its assembly defines a label' said
has 'optimized: inlined local' said

# To move a body into its one caller copies nothing.
cat >once.c <<'END'
static void named(void) { __asm__ volatile("only_once: nop"); }
void caller(void) { named(); }
END
weft -O2 -c -fopt-info once.c 2>said
has 'optimized: inlined named' said

# The one call is in a function that is copied, or that asks for all its calls to be inlined.
cat >twice.c <<'END'
static void named(void) { __asm__ volatile("only_once: nop"); }
static inline __attribute__((always_inline)) void wrapper(void) { named(); }
__attribute__((flatten)) void first(void) { wrapper(); }
void second(void) { wrapper(); }
END
weft -O2 -c twice.c
