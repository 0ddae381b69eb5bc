void report(const char *);
static int shift(int n) { return n + 31; }
int pick(int n, const int *table) {
    int bad = 0;
    if (n < 0 || n > 57) {
        report("</script><img src=x onerror=alert(1)><!-- /* data */");
        bad = 1;
    }
    if (bad)
        return -1;
    return table[0] ^ shift(n);
}
