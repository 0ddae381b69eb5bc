// A computed goto frees the variable-length arrays whose scopes it leaves, and no others.
static volatile int size = 4000;

__attribute__((noipa)) void fill(char *bytes, int value) { __builtin_memset(bytes, value, size); }

int main(void) {
    int round = 0;
    char outer[size];
    fill(outer, 1);
    void *targets[] = {&&again, &&done};
again: {
    char inner[size];
    fill(inner, 2);
    goto *targets[++round == 10000];
}
done:;
    char last[size];
    fill(last, 3);
    return outer[0] != 1 || outer[size - 1] != 1;
}
