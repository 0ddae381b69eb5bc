# Threading a two-way branch may give a loop a second way in only if the loop has more than 100 blocks.
cat >scan.c <<'EOF'
int next(void);
void note(int);
#define STEP(n) if (next()) note(n);
#define FIVE(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3) STEP(n + 4)
#define FEW FIVE(0)
#define MANY FIVE(0) FIVE(5) FIVE(10) FIVE(15) FIVE(20) FIVE(25) FIVE(30) FIVE(35) FIVE(40) FIVE(45) FIVE(50)
void scan(int quoted) {
    for (;;) {
        if (quoted) {
            note(-1);
            quoted = 0;
        } else {
            note(-2);
            if (next() == 3) { STEPS quoted = next(); } else quoted = 1;
        }
    }
}
EOF
thread() {
    weft -O2 --verify-each --emit-ir scan.c -DSTEPS="$1" --passes=scalars,simplify,dead-code,"$2" -fopt-info-all -o ir 2>said
}
# How many edges still bring a constant to the test.
constant_edges() { grep -cE 'b[0-9]+\([01]\)' ir || true; }

# If both constants skip the test, each arm leads to the other, and the header enters that cycle at both.
thread MANY thread-loops
prints 0 constant_edges
thread MANY thread-regions
prints 0 constant_edges

thread FEW thread-loops
has 'the loop would become irreducible' said
prints 2 constant_edges

# The copies for one outcome alone close no such cycle.
thread FEW thread-regions
has 'threaded a region' said
prints 1 constant_edges
