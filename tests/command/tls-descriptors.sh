# -mtls-dialect=gnu2 finds thread-local variables through descriptors.
cat > library.c <<'END'
__thread int shared = 3;
static __thread int own = 4;
// Too large for the room that the loader keeps spare, so it is allocated at its first use.
__thread double large[100000];
double combine(double x, double y, int n) {
    double product = x * y;
    if (n > 1) product += large[n] + shared++ + own++;
    return product + x + y;
}
END
cat > loader.c <<'END'
#include <dlfcn.h>
int main(void) {
    double (*combine)(double, double, int) = dlsym(dlopen("./library.so", RTLD_LAZY), "combine");
    return combine(2, 3, 5) != 18 || combine(2, 3, 5) != 20;
}
END
echo 'double combine(double, double, int); int main(void) { return combine(2, 3, 5) != 18; }' > main.c
weft loader.c -ldl -o loader
for flags in -O0 -O2 '-O2 -save-temps' '-O2 -save-temps -masm=intel' '-O2 -flto'; do
    weft $flags -fPIC -mtls-dialect=gnu2 -c library.c
    weft $flags -shared library.o -o library.so
    readelf -rW library.so > relocations
    has R_X86_64_TLSDESC relocations
    lacks __tls_get_addr relocations
    ./loader
    # The linker rewrites the sequence for an executable.
    weft main.c library.o -o main
    ./main
done

weft -fPIC -mtls-dialect=gnu2 -mtls-dialect=gnu -S library.c
has __tls_get_addr library.s
