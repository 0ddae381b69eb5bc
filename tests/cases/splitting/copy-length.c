// Each way knows the length, so neither calls the library, although an unrelated test comes first.
// asm-count(f): memcpy <= 0
void live_a(void);
void live_b(void);
void live_log(void);

void f(int wide, int verbose, char *to, const char *from) {
    int words;
    if (wide) {
        live_a();
        words = 4;
    } else {
        live_b();
        words = 2;
    }
    if (verbose) live_log();
    __builtin_memcpy(to, from, words * 4);
}
