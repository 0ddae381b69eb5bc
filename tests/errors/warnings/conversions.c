void take(char *);
int old(void) __attribute__((deprecated("use another")));

int convert(const char *text, long *wide, int n) {
    int *narrow = wide; // warning: incompatible pointer type
    char small = 300; // warning: changes value from '300' to '44'
    take(text); // warning: discards 'const' qualifier
    take(n); // warning: makes pointer from integer without a cast
    take(0);
    n = sizeof n > 8 ? n << 40 : n;
    n = n << 40; // warning: left shift count >= width of type
    old(); // warning: 'old' is deprecated: use another
    return unknown(narrow, small); // warning: implicit declaration of function 'unknown'
}
