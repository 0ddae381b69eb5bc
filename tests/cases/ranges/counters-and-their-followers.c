// A counter that runs until it equals its bound stays below it, and an index that may start afresh never passes it.
void dead_past_bound(void), dead_overtaken(void);
void live_last(void), live_skipped_bound(void), live_abreast(void), live_faster(void);

void until_equal(unsigned char length) {
    int n = length % 50;
    for (int i = 0; i != n; i++) {
        if (i * 4 > 188) live_last();
        if (i * 4 > 192) dead_past_bound();
    }
}

void from_anywhere(unsigned char length, unsigned char start) {
    int n = length % 50;
    for (int i = start; i != n; i++)
        if (i * 4 > 192) live_skipped_bound();
}

void ring(unsigned char length) {
    int at = 0;
    for (int i = 0; i < (length & 31); i++) {
        if (at > 29) live_abreast();
        if (at > 30) dead_overtaken();
        if (++at == 64) at = 0;
    }
}

void faster_ring(unsigned char length) {
    int at = 0;
    for (int i = 0; i < (length & 31); i++) {
        if (at > 30) live_faster();
        at += 2;
        if (at == 64) at = 0;
    }
}
