# The object does not depend on the number of threads, and make gets its tokens back.
# needs: make
repeat 3000 'int puts(const char *); int f%d(int x) { return x > %d ? puts("s%d") : x * %d.5; }\n' >in.c
weft -O2 -g -c in.c -o many.o
core=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
taskset -c "$core" "$WEFT" -O2 -g -c in.c -o one.o
cmp many.o one.o

printf 'all:\n\t+"$(WEFT)" -O2 -g -c in.c -o tokens.o\n\t"$(WEFT)" -O2 -g -c in.c -o none.o\n' >Makefile
quiet make -s -j3
cmp many.o tokens.o
cmp many.o none.o
