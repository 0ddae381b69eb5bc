/* These must come before any function's definition. The programs' asm statements name neither register. */
register unsigned long counter __asm__("r13");
register unsigned long *cursor __asm__("r14");

static inline unsigned long peek(void) { return counter + *cursor; }
static inline void poke(unsigned long value) { counter ^= value; }
static __attribute__((noinline, unused)) unsigned long far_peek(void) { return counter - *cursor; }
static __attribute__((noinline, unused)) void far_poke(unsigned long value) { counter += value; }

