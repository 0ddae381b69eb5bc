# Under -flto, the linker's flags and scripts mean what they do without it.
echo 'int real(void) { return 0; } int other(void); int main(void) { return other(); }' >named.c
echo 'other = real;' >names.ld
echo 'INCLUDE names.ld' >outer.ld
weft -O2 -flto -c named.c
for request in names.ld outer.ld -Wl,-defsym,other=real -Wl,--defsym=other=real -l:names.ld; do
    quiet weft -flto named.o -L. $request -o program
    ./program
done

# An assignment replaces the object's own definition.
echo 'int one(void) { return 1; } int zero(void) { return 0; }' >both.c
echo 'int one(void); int main(void) { return one(); }' >caller.c
echo 'one = zero;' >replace.ld
for request in replace.ld -Wl,--defsym,one=zero; do
    weft -O2 -flto both.c caller.c $request -o program
    ./program
done

# An archive's symbols stay hidden, even those that a foreign object needs.
echo 'int shared(int x) { return x + 1; } int __reserved(int x) { return x * 2; }' >member.c
echo 'int __reserved(int); int first(int x) { return __reserved(x); }' >first.c
echo 'int shared(int); int second(int x) { return shared(x); }' >second.c
weft -O2 -flto -fPIC -c member.c first.c
weft -O2 -fPIC -c second.c
ar rcs libmember.a member.o
weft -flto -shared first.o second.o libmember.a -Wl,--exclude-libs,libmember.a -o library.so
nm -D --defined-only library.so >exported
has first exported
has second exported
lacks shared exported
lacks __reserved exported
