// With AVX2, blocks are copied and filled 32 bytes at a time.
// flags: -mavx2
// asm-count(copy): %ymm >= 6
// asm-count(copy): ^vzeroupper >= 1
// asm-count(fill): %ymm.*\( >= 2
// asm-count(short_copy): %ymm <= 0
// asm-count(narrow): %ymm <= 0
void copy(char *to, const char *from) { __builtin_memcpy(to, from, 96); }
void fill(char *to, int byte) { __builtin_memset(to, byte, 64); }

void short_copy(char *to, const char *from) { __builtin_memcpy(to, from, 31); }
__attribute__((target("prefer-vector-width=128"))) void narrow(char *to) { __builtin_memset(to, 0, 64); }
