# Preprocessing first gives the same object, which caches and build servers rely on.
. "$PROJECT/tests/command/engines.prelude"
weft -O2 -D_FORTIFY_SOURCE=2 -E hello.c -o hello.i
weft -O2 -c hello.i
cmp hello.o local.o
