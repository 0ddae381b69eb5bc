// flags: -Wall -Wextra
// warnings
#include <limits.h>
int use(long), table[256];
void shifts(int n) {
    use(-1 << n); // warn: shift-negative-value
    use(-1 << 2); // warn: shift-negative-value
    use(~0u << 2);
    use(1 << 31);
    use(3 << 31); // warn: shift-overflow
    use(INT_MIN << 1); // warn: shift-negative-value|shift-overflow
    use(0x100 << 24); // warn: shift-overflow
    use(0x100L << 24);
    use(0 ? 3 << 31 : 0);
    use(INT_MAX + 1); // warn: overflow
    use(-INT_MIN); // warn: overflow
}
void subscripts(char c, signed char s, char *p) {
    use(table[c]); // warn: char-subscripts
    use(p[*p]); // warn: char-subscripts
    use(table[s + 128]);
    use(table[(unsigned char)c]);
    use(table[+c]);
    use(table['a']);
    use(table[(char)1]);
}
void sizes(int *p, int list[8], char **words) {
    int grid[4][4];
    char bytes[16];
    use(sizeof p / sizeof *p); // warn: sizeof-pointer-div
    use(sizeof(words) / sizeof(words[0])); // warn: sizeof-pointer-div
    use(sizeof p / sizeof(char));
    use(sizeof list); // warn: sizeof-array-argument
    use(sizeof list / sizeof list[0]); // warn: sizeof-array-argument
    use(sizeof *list);
    use(sizeof table / sizeof(short)); // warn: sizeof-array-div
    use(sizeof table / (sizeof(short)));
    use(sizeof table / sizeof(unsigned));
    use(sizeof grid / sizeof(int));
    use(sizeof bytes / sizeof(int));
}
