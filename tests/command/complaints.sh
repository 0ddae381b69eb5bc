# The attributes `warning` and `error` belong to their declaration, also where another shares its link name.
cat >in.c <<'END'
int noisy(int) __asm__("putchar") __attribute__((warning("through the label")));
int putchar(int);
int toupper(int) __attribute__((error("through the name")));
int upper(int) __asm__("toupper");
int main(int count, char **words) {
    if (count > 5) putchar('a');
    if (count > 6) noisy('b');
    return upper('c') != 'C';
}
END
for flags in -O0 -O2 '-O2 -flto'; do
    weft $flags -fno-builtin in.c -o program 2>messages
    has "in.c:7:" messages
    has "through the label" messages
    lacks "in.c:6:" messages
    ./program
done
weft -w -O2 --emit-ir in.c -o in.wir
weft in.wir -o program
./program
