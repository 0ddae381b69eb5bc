# A function is copied for a constant argument or a callback where that pays, and where a copy may stand in for it.
cat >sort.c <<'END'
A void sort(int *items, int count, int (*less)(int, int)) {
    static int calls;
    if (count < 2) return;
    int pivot = items[count - 1], low = 0;
    for (int i = 0; i < count - 1; i++) {
        BODY;
        if (less(items[i], pivot)) { int item = items[i]; items[i] = items[low]; items[low++] = item; }
    }
    items[count - 1] = items[low];
    items[low] = pivot;
    extern int last_call;
    last_call = ++calls;
    sort(items, low, less);
    sort(items + low + 1, count - low - 1, less);
}
int last_call;
void sort_all(int *items, int count, int (*less)(int, int)) { if (items) sort(items, count, less); }
END
cat >main.c <<'END'
void sort_all(int *, int, int (*)(int, int));
extern int last_call;
static int up(int a, int b) { return a < b; }
static int down(int a, int b) { return a > b; }
int items[] = {3, 1, 4, 5, 9, 2, 6};
int main(void) {
    sort_all(items, 7, up);
    for (int i = 1; i < 7; i++) if (items[i - 1] > items[i]) return 1;
    int calls = last_call;
    sort_all(items, 7, down);
    for (int i = 1; i < 7; i++) if (items[i - 1] < items[i]) return 2;
    // The copies share one static variable, and sorted input takes six calls.
    return last_call != calls + 6;
}
END
cat sort.c main.c >both.c

# build ATTRIBUTES STATEMENT [FLAG...]
build() {
    attributes=$1; statement=$2; shift 2
    weft -O2 --verify-each both.c -DA="$attributes" -DBODY="$statement" "$@"
    ./a.out
    nm a.out >symbols
}
copied() { build "$@"; has ' t sort.constprop.1' symbols; }
kept() { build "$@"; lacks ' sort.constprop' symbols; }

# The callbacks are inlined into the copies.
copied static ''; lacks ' t up' symbols; lacks ' t down' symbols
copied '' ''; has ' T sort' symbols
copied static '' -g
copied static '' -O1 -fipa-cp-clone
copied static '' -fPIC -fvisibility=hidden
copied static 'asm volatile("1:")'

for flag in -O1 -Os -fno-ipa-cp-clone -fno-ipa-cp; do kept static '' $flag; done
for attribute in noclone noipa weak cold 'section("own")' 'optimize("O0")'; do kept "__attribute__(($attribute))" ''; done
kept '' '' -fPIC
kept static 'asm volatile("# sort")'
kept static 'asm volatile("only_once:")'
kept static 'static void *volatile place = &&here; goto *place; here:'

# `noclone` does not forbid inlining.
echo '__attribute__((noclone)) static int small(int x) { return x + 1; } int f(int x) { return small(x); }' >in.c
weft -O2 -S in.c
lacks small in.s

# Across units.
weft -O2 -flto sort.c main.c -DA=static -DBODY=
./a.out
nm a.out >symbols
has sort.constprop symbols

# Debugging information changes no code, and the interpreter follows the copies.
weft -O2 -c both.c -DA=static -DBODY= -o plain.o
weft -O2 -c both.c -DA=static -DBODY= -o described.o -g
for name in plain described; do objcopy -O binary -j .text $name.o $name.text; done
cmp plain.text described.text
weft -O2 --interpret both.c -DA=static -DBODY=

# A divisor is worth a copy in a loop, and not outside one.
cat >in.c <<'END'
__attribute__((noinline)) unsigned digits(unsigned n, unsigned base) {
    unsigned sum = 0;
    for (; n; n /= base) sum += n % base;
    return sum;
}
__attribute__((noinline)) unsigned last(unsigned n, unsigned base) { return n % base; }
unsigned f(unsigned n) { return digits(n, 10) + last(n, 10); }
END
weft -O2 -S in.c
has digits.constprop.0: in.s
lacks last.constprop in.s

# Assembly keeps the function that it names, and a call that is to be reported still is.
sed '1s/^/static /' in.c >private.c
{ cat private.c; echo 'asm("entry: jmp digits");'; } >named.c
weft -O2 -S named.c
has digits: named.s
sed '1s/noinline/noinline, warning("slow")/' private.c >reported.c
weft -O2 -S reported.c 2>messages
has slow messages
