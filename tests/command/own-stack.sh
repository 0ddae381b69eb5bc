# The compiler brings its own stack, so a small `ulimit -s` does not lower the limit on nesting.
{ printf 'int main(void) { return '; repeat 16000 '('; printf 0; repeat 16000 ')'; echo '; }'; } >deep.c
(ulimit -s 256 && weft -O2 -c deep.c)
weft deep.o -o deep
./deep
