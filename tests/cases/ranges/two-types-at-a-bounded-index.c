// run
// not interpreted: it breaks the type rules on purpose
// A store of another type through the very same pointer is seen, whether or not the index is bounded.
__attribute__((noipa)) int bounded(int *words, unsigned i) {
    int *word = words + (i & 3);
    *word = 1;
    ((short *)word)[1] = 2;
    return *word;
}

__attribute__((noipa)) int unbounded(int *words, unsigned i) {
    int *word = words + i;
    *word = 1;
    ((short *)word)[1] = 2;
    return *word;
}

int main(void) {
    int words[4];
    return bounded(words, 1) != 0x20001 || unbounded(words, 1) != 0x20001;
}
