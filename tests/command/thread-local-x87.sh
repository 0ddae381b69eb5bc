# The x87 stack is empty when __tls_get_addr is called, as at any call: it may run the program's own malloc.
cat > library.c <<'END'
__thread long double kept = 2;
void *__tls_get_addr(void *index) {
    static long double stand_in = 5;
    unsigned short status;
    __asm__ volatile("fxam; fnstsw %0" : "=a"(status));
    if ((status & 0x4500) != 0x4100) __builtin_trap();
    return &stand_in;
}
END
cat > user.c <<'END'
extern __thread long double kept;
long double sum(long double x) {
    long double square = x * x;
    return square > 1 ? square + kept : square;
}
END
echo 'long double sum(long double); int main(void) { return sum(3) != 14; }' > main.c
weft -O2 -fPIC -shared -Wl,-Bsymbolic-functions library.c user.c -o libsum.so
weft main.c ./libsum.so -o main
./main
