# The flags and the dialect decide whether a product and a sum are fused, and each function keeps its own decision.
echo 'double f(double a, double b, double c) { return a * b + c; }' >f.c
for flags in -O2 -O3 -Os '-O2 -std=c11 -ffp-contract=fast' '-Ofast -std=c11' '-O2 -ffp-contract=off -ffp-contract=fast'; do
    weft -mfma $flags -S f.c
    grep -q vfmadd f.s
done
for flags in -O0 -O1 '-O2 -std=c11' '-O2 -ansi' '-O2 -ffp-contract=off' '-O2 -ffp-contract=on' '-O2 -mno-fma'; do
    weft -mfma $flags -S f.c
    lacks vfmadd f.s
done

weft -O2 -mfma --emit-ir f.c -o lax.wir
weft -O2 -S lax.wir
grep -q vfmadd lax.s
weft -O2 -mfma -ffp-contract=off --emit-ir f.c -o strict.wir
weft -O2 -S strict.wir
lacks vfmadd strict.s

cat >main.c <<'END'
double f(double, double, double);
volatile double x;
int main(void) { return f(x, x, x); }
END
weft -O2 -mfma -flto -c main.c
weft -O2 -mfma -flto -c f.c -o lax.o
weft -O2 -mfma -flto -ffp-contract=off -c f.c -o strict.o
weft -O2 -flto main.o lax.o -o program
objdump -d program >lax.txt
grep -q vfmadd lax.txt
weft -O2 -flto main.o strict.o -o program
objdump -d program >strict.txt
lacks vfmadd strict.txt
