# What is known in one function reaches others through long chains and recursive cycles. A call of `dead` must go.
holds() {
    cat >in.c
    weft -O2 --verify-each -S in.c "$@"
    lacks dead in.s
}
stays() {
    cat >in.c
    weft -O2 --verify-each -S in.c "$@"
    has alive in.s
}
prelude='#define APART __attribute__((noinline)) static
void dead(void), alive(void); int seen, other; struct tree { struct tree *left, *right; };'

# chain BOTTOM TOP: 40 functions that each add 1 on the way down, and 1 on the way up.
chain() {
    echo "$prelude"
    echo "APART int f0(int x) { $1; return x; }"
    for i in $(seq 40); do echo "APART int f$i(int x) { seen++; return f$((i - 1))(x + 1) + 1; }"; done
    echo "int main(int n, char **v) { int y = f40(n & 7); $2; return 0; }"
}
chain 'if (x < 40 || x > 47) dead()' 'if (y < 80 || y > 87) dead()' | holds
chain 'if (x == 47) alive()' '' | stays
chain '' 'if (y == 87) alive()' | stays
{ chain 'if (x > 47) alive()' ''; echo 'int (*entry)(int) = f20;'; } | stays
{ chain 'if (x > 47) alive()' ''; echo 'void enter(void) { asm volatile("call f20"); }'; } | stays

# The same from one unit into another.
chain 'if (x > 47) dead()' 'if (y > 87) dead()' | sed 's/ static$//' >whole.c
grep -v '^int main' whole.c >chain.c
{ echo 'void dead(void); int f40(int);'; grep '^int main' whole.c; } >main.c
weft -O2 -flto chain.c main.c
./a.out

# A parameter that the recursion passes round keeps its range, and one that it changes does not.
holds <<END
$prelude
APART void walk(struct tree *t, int mode) { if (mode > 3) dead(); if (t) { walk(t->left, mode); seen += mode; } }
void f(struct tree *t, int n) { walk(t, n & 3); }
END
stays <<END
$prelude
APART void walk(struct tree *t, int a, int b) { if (a > 3) alive(); if (t) { walk(t->left, b, a); seen++; } }
void f(struct tree *t, int n) { walk(t, n & 3, n & 7); }
END

# cycle STATEMENT TEST: three functions that call one another, and count through a pointer.
cycle() {
    echo "$prelude int *kept;
    APART void second(struct tree *, int *), third(struct tree *, int *);
    APART void first(struct tree *t, int *n) { if (t) { second(t->left, n); $1; } }
    APART void second(struct tree *t, int *n) { if (t) { third(t->left, n); first(t->right, n); seen++; } }
    APART void third(struct tree *t, int *n) { if (t) { second(t->right, n); ++*n; } }
    void start(struct tree *t, int *n) { first(t, n); }
    void f(struct tree *t, void (*unknown)(void)) {
        int n[2] = {0, 5}; other = 1; third(t, n); $2;
    }"
}
cycle '++*n' 'if (other != 1 || n[1] != 5) dead(); n[0] = 2; unknown(); if (n[0] != 2) dead()' | holds
cycle 'other++' 'if (other != 1) alive()' | stays
cycle 'second(t, n + 1)' 'if (n[1] != 5) alive()' | stays
cycle 'kept = n' 'n[0] = 2; unknown(); if (n[0] != 2) alive()' | stays

# A member that another definition may replace could do anything.
stays <<END
$prelude
APART void first(struct tree *t);
__attribute__((weak)) void second(struct tree *t) { if (t) { first(t->left); seen++; } }
APART void first(struct tree *t) { if (t) { second(t->right); seen++; } }
void f(struct tree *t) { other = 1; first(t); if (other != 1) alive(); }
END

# A recursion that touches nothing may still never end.
echo '__attribute__((noinline)) static int spin(int n) { return n ? spin(n ^ 2) + 1 : 0; }
void f(int n) { spin(n); }' >in.c
weft -O2 -S in.c
has spin in.s
