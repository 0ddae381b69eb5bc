// Dense cases go through a table, few destinations through a mask, and scattered cases through a search.
// asm-count(dense): ^jmp \*% >= 1
// asm-count(blank): ^bt >= 1
// asm-count(scattered): ^jmp \*% <= 0
void a(void), b(void), c(void), d(void), e(void);

void dense(int key) {
    switch (key) { case -1: a(); break; case 0: b(); break; case 1: c(); break; case 2: d(); break; case 4: e(); }
}
void blank(int key) {
    switch (key) { case ' ': case '\t': case '\n': case '\r': case ',': a(); }
}
void scattered(int key) {
    switch (key) { case 1: a(); break; case 100: b(); break; case 1000: c(); break; case 5000: d(); break; case 9000: e(); }
}
