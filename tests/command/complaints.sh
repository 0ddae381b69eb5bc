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

# The C library's fortified wrappers warn from inside a system header.
printf '#include <unistd.h>\nlong f(void) { char four[4]; return read(0, four, SIZE); }\n' >in.c
for flags in -O2 '-O2 -g'; do
    refuses "bigger length" weft $flags -D_FORTIFY_SOURCE=2 -Werror=attribute-warning -DSIZE=9 -c in.c
    quiet weft $flags -D_FORTIFY_SOURCE=2 -DSIZE=4 -c in.c
done

# The function may be defined in the same unit, under its other declaration.
cat >in.c <<'END'
int real(int x) { return x + 1; }
int noisy(int) __asm__("real") __attribute__((warning("through the label")));
int main(int count, char **words) {
    int sum = real(count);
    return noisy(sum) != 3;
}
END
for flags in -O0 -O2 '-O2 -g -flto'; do
    weft $flags in.c -o program 2>messages
    has "in.c:5:" messages
    lacks "in.c:4:" messages
    ./program
done
