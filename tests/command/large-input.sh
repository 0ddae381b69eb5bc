# What generators write must work; past a limit, the answer is a message that names it.
program() { { echo 'volatile int one = 1; int main(void) { int x = one;'; cat; echo '}'; } >in.c; }

{ repeat 10000 'if (one == -%d) x = %d; else '; echo 'x = 0; return x;'; } | program
weft -O2 --run in.c
{ echo 'return -50000'; repeat 50000 '+one'; echo ';'; } | program
weft -O2 --run in.c
{ echo 'switch (x) {'; repeat 20000 'case %d:'; echo 'x = 0; } return x;'; } | program
weft -O2 --run in.c
{ echo return; repeat 1000 '('; echo 'x - 1'; repeat 1000 ')'; echo ';'; } | program
weft -O2 --run in.c
echo 'static char big[1 << 30] = {0}; big[0] = x; return big[x];' | program
weft -O2 --run in.c

too_deep() { { repeat 200000 "$1"; echo "$2"; repeat 200000 "$3"; echo ';'; } | program; refuses limit weft -c in.c $4; }
too_deep '(' x ')' -O2
too_deep '{' '' '}' -O2
too_deep '~' x '' -O2
too_deep 'F(' x ')' '-DF(a)=a'

echo '#include "in.c"' >in.c
refuses limit weft -c in.c
echo 'char a[1ull << 62][1ull << 62];' >in.c
refuses "error: " weft -c in.c
repeat 5000 '@\n' >in.c
refuses "too many errors" weft -c in.c
[ ! -e in.o ]
