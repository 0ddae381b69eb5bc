# Only an object with a trampoline asks for an executable stack.
stack() { readelf -SW "$1" | grep -c 'GNU-stack.* X ' || true; }

cat >direct.c <<'END'
int apply(int (*)(int));
int f(int n) {
    int captures(int x) { return x + n; }
    int recursive(int x) { return x ? recursive(x - 1) : 0; }
    int plain(int x) { return recursive(x); }
    return captures(1) + (*captures)(2) + sizeof(&captures) + apply(plain);
}
END
cat >pointer.c <<'END'
int apply(int (*)(int));
int f(int n) {
    int captures(int x) { return x + n; }
    int sibling(int x) { return captures(x); }
    return apply(sibling);
}
END
cat >main.c <<'END'
int f(int);
int apply(int (*function)(int)) { return function(2); }
int main(void) { return f(40) != 42; }
END

for level in -O0 -O2; do
    quiet weft $level -Wall -Wextra -Wtrampolines -c direct.c
    prints 0 stack direct.o
    quiet weft $level -Wall -Wextra -c pointer.c
    prints 1 stack pointer.o
done
weft -Wtrampolines -c pointer.c 2>said
has "pointer.c:4:9: warning: trampoline generated for nested function 'sibling' [-Wtrampolines]" said
lacks "'captures'" said

weft -O2 -S pointer.c
as pointer.s -o assembled.o
prints 1 stack assembled.o

weft -O2 --emit-ir pointer.c -o pointer.wir
has ' chain' pointer.wir
for input in pointer.wir '-flto pointer.c' '-g -fPIC -fcf-protection pointer.c' '-static pointer.c'; do
    weft -O2 $input main.c -o program 2>said
    ./program
done
