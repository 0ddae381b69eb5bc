// With MOVBE a load or a store reverses the bytes itself.
// flags: -mmovbe
// asm-count(load): ^movbe >= 1
// asm-count(store): ^movbe >= 1
// asm-count(store_short): ^movbe >= 1
// asm-count(stale): ^movbe <= 0
// asm-count(kept): ^movbe <= 0
unsigned load(unsigned *p) { return __builtin_bswap32(*p); }
void store(unsigned long *p, unsigned long x) { *p = __builtin_bswap64(x); }
void store_short(unsigned short *p, unsigned short x) { *p = __builtin_bswap16(x); }

unsigned stale(unsigned *p, unsigned *q, unsigned *r) {
    unsigned x = *p;
    *q = 0;
    return __builtin_bswap32(x + *r);
}

unsigned kept(unsigned *p, unsigned x) { return *p = __builtin_bswap32(x); }
