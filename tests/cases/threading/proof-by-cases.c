// A comparison that has one answer whichever way the joins before it were passed.
void dead_least(void), dead_paired(void), dead_low_code(void), dead_high_code(void);
void live_least(void), live_paired(void), live_low_code(void), live_high_code(void);

int least(int a, int b) {
    int smaller = a < b ? a : b;
    if (smaller > 9) {
        if (a == 77) live_least();
        if (b < 11) live_least();
        if (a < 10) dead_least();
        if (b < 10) dead_least();
    }
    return smaller;
}

int paired(unsigned char column, int wide) {
    int margin = 300, pitch = 1;
    if (wide) margin = 20, pitch = 2;
    int x = margin + pitch * column;
    if (x > 554) live_paired();
    if (x > 555) dead_paired();
    return x;
}

int quantize(unsigned short sample) {
    int rest = sample, code = 0;
    if (rest >= 400) code |= 4, rest -= 400;
    if (rest >= 200) code |= 2, rest -= 200;
    if (rest >= 100) code |= 1, rest -= 100;
    if (code == 5) {
        if (sample < 501) live_low_code();
        if (sample > 598) live_high_code();
        if (sample < 500) dead_low_code();
        if (sample > 599) dead_high_code();
    }
    return rest;
}
