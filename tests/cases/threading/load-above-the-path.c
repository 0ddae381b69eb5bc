// The second load repeats one that lies above the block where the deciding path begins.
void change(int *);
void live_work(void), live_again(void);
void dead_unchanged(void);

void f(int *p, int ready, int stale) {
    if (*p != 3) return;
    if (!ready) return;
    if (stale) change(p);
    if (*p != 3) {
        live_again();
        if (!stale) dead_unchanged();
        live_work();
    }
}
