// Try: weft -O2 --explain=examples/lookup.c:9

int table[100];

// The second test can never fail.
int lookup(unsigned n) {
    if (n > 57) return -1;
    unsigned index = n + 31;
    return index < 100 ? table[index] : 0;
}
