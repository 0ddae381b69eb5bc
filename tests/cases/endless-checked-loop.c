// flags: -fsanitize=undefined
// A loop with no instruction has no check to move before it.
void live_reached(void);

void spin(int *p) {
    if (*p) live_reached();
    for (;;) {}
}
