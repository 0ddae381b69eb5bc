# In optimized code a variable is right or optimized out, and most are right.
# needs: gdb
for name in values memory; do
    for level in O0 O1 O2; do
        quiet weft -g -$level -no-pie "$PROJECT/tests/debugging/$name.c" -o $level
    done
    gdb -nx -batch -x "$PROJECT/tests/debugging/judge.py" -ex 'python judge("./O0", ["./O1", "./O2"])' >verdict 2>&1
    lacks WRONG verdict
    [ "$(grep -cE ': 0 wrong, ([6-9].|100)% known' verdict)" = 2 ] || die "$(cat verdict)"
done
