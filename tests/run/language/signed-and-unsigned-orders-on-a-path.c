// A number that is at most another with sign, and at least it without, need not equal it.
int count;

__attribute__((noipa)) void note(void) { count++; }

__attribute__((noipa)) int differ(int a, int b) {
    if (a > b) return -1;
    int last = b;
    unsigned i;
    for (i = a; i < (unsigned)b; i++) {
        note();
        if (count & 1) last = i + 2;
    }
    if (last != (int)i) note();
    return count;
}

__attribute__((noipa)) int differ_at_join(int a, int b) {
    if (a > b) return -1;
    int other = a;
    if ((unsigned)a < (unsigned)b) {
        note();
        other = count;
    }
    if (other != b) note();
    return count;
}

int main(void) {
    if (differ(-1, 0) != 1) return 1;
    if (differ(3, 3) != 1) return 2;
    if (differ_at_join(-1, 0) != 2) return 3;
    if (differ_at_join(3, 3) != 2) return 4;
    return 0;
}
