// A prefetch for a write asks for the line as its owner, where the processor can.
// flags: -mprfchw
// asm-count(for_write): ^prefetchw >= 1
// asm-count(for_read): ^prefetchw <= 0
// asm-count(older): ^prefetcht0 >= 1
void for_write(char *p) { __builtin_prefetch(p, 1); }
void for_read(char *p) { __builtin_prefetch(p, 0); }
__attribute__((target("no-prfchw"))) void older(char *p) { __builtin_prefetch(p, 1); }
