# A function whose assembly defines a named label stays in one piece. One with a local label is inlined.
cat >in.c <<'END'
static void named(void) { __asm__ volatile("only_once: nop"); }
static void local(void) { __asm__ volatile("1: nop"); }
void first(void) { named(), local(); }
void second(void) { named(), local(); }
END
weft -O2 -c -fopt-info -fopt-info-missed in.c 2>said
has 'not inlined named: its assembly defines a label' said
has 'optimized: inlined local' said
