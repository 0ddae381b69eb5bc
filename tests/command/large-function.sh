# A function beyond the size of every bounded table is renumbered between passes, and stays right and optimized.
awk 'BEGIN {
    print "int printf(const char *, ...); unsigned cells[64]; volatile unsigned seed = 7;"
    print "int main(void) { unsigned x = seed, y = 1, same = seed;"
    for (i = 0; i < 6000; i++) {
        printf "cells[%d] = x; if (x >> %d & 1) cells[%d] += y; else x ^= %d;\n", i % 64, i % 13, i * 7 % 64, i
        printf "y += cells[%d] + same / 77777u; cells[%d] = y; x = x * 5 + (y > %d);\n", i * 7 % 64, i % 64, i
    }
    print "printf(\"%u %u %u\\n\", x, y, cells[5]); }"
}' >in.c
weft -O0 --run in.c >expected
weft -O2 --verify-each --run in.c >found
cmp expected found

# The quotient is made again only when a table starts afresh.
weft -O2 --passes=scalars,simplify,dead-code --emit-ir in.c -o out.wir
[ "$(grep -c udiv out.wir)" -le 10 ]
