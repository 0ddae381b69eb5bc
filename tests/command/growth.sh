# Work and output grow with the input. Both are counted, never timed.

# grows_linearly SHAPE MEASURE: four times the input may give five times the figure.
grows_linearly() {
    "$1" 200 >in.c
    small=$("$2")
    "$1" 800 >in.c
    large=$("$2")
    [ "$small" -gt 0 ] && [ "$large" -le $((5 * small)) ] || die "$1: $2 went from $small to $large"
}
lowered() { weft -O0 --emit-ir in.c -o - | wc -l; }
optimized() { weft -O2 --emit-ir in.c -o - | wc -c; }
object() { weft -O2 -c in.c && wc -c <in.o; }

start() { echo 'unsigned draw(void); void note(unsigned), done(unsigned *); unsigned run(unsigned x) {'; }

cleanups() {
    start
    echo '{'
    repeat "$1" 'unsigned c%d __attribute__((cleanup(done))) = 0; if (draw()) goto l%d; if (draw()) return %d;\n'
    echo '}'
    repeat "$1" 'l%d: note(%d);\n'
    echo 'return 0; }'
}
grows_linearly cleanups lowered

arrays() { start; echo '{'; repeat "$1" 'unsigned a%d[x]; done(a%d); if (draw()) goto out;\n'; echo '} out: return 0; }'; }
grows_linearly arrays lowered

forced_chain() {
    echo 'void note(int); static inline void f0(void) {}'
    awk -v n="$1" 'BEGIN { for (i = 1; i <= n; i++)
        printf "static inline __attribute__((always_inline)) void f%d(void) { f%d(); note(%d); }\n", i, i - 1, i }'
    echo "void run(void) { f$1(); }"
}
grows_linearly forced_chain optimized

handlers() {
    start
    echo 'static void *const table[] = {'
    repeat "$1" '&&h%d,'
    echo '};'
    repeat "$1" 'h%d: x = x * 3 + %d; note(x); goto *table[draw()];\n'
    echo '}'
}
grows_linearly handlers object

# Each state gets its own copy of the switch, which must not have all the switch's edges first.
states() {
    start
    echo 'for (unsigned state = x;;) switch (state) {'
    awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++) printf "case %d: note(%d); state = %d; break;\n", i, i, i * 7 + 1 }' |
        sed "s/; break/ % $(($1 + 1)); break/"
    echo 'default: return 0; } }'
}
copied_edges() { weft -O2 -c --stats in.c 2>&1 | awk '/edges made/ { sum += $1 } END { print sum }'; }
grows_linearly states copied_edges

# Every variable is live into a join that every step leads to.
shared_label() {
    start
    repeat "$1" 'unsigned v%d = 0;\n'
    repeat "$1" 'v%d = draw(); if (draw()) goto out;\n'
    echo 'out:'
    repeat "$1" 'note(v%d);\n'
    echo 'return 0; }'
}
shared_label 3000 >in.c
[ "$(optimized)" -le $((3000 * 2000)) ]
weft -O2 -c --stats in.c 2>counts
[ "$(awk '/steps over memory versions/ { sum += $1 } END { print sum }' counts)" -le $((3000 * 200)) ]

# Each test here is worth a search, and none succeeds. Four times as many get only twice the paths.
fruitless() {
    start
    repeat "$1" 'if (x %% 7 == 3) { x += draw(); note(%d); }\n'
    echo 'return x; }'
}
paths_asked() { fruitless "$1" >in.c && weft -O2 -c --stats in.c 2>&1 | awk '/paths given to the solver/ { sum += $1 } END { print sum }'; }
small=$(paths_asked 3000)
[ "$small" -gt 3000 ] && [ "$(paths_asked 12000)" -le $((5 * small / 2)) ] || die "fruitless searches are not rationed"

# Passing this union means classifying 2^60 scalars, unless each type is classified once.
{
    echo 'typedef union { char c; } U0;'
    awk 'BEGIN { for (i = 1; i <= 60; i++) printf "typedef union { U%d a, b; } U%d;\n", i - 1, i }'
    echo 'U60 pass(U60 u) { return u; }'
} >in.c
weft -O2 -c in.c

# Threading a run of related tests makes two tracks, and each variable would need a parameter all along both.
guarded() {
    start
    repeat "$1" 'unsigned v%d = 0; if (x > %d) v%d = draw();\n'
    repeat "$1" 'if (x > %d) note(v%d);\n'
    echo 'return 0; }'
}
grows_linearly guarded optimized
