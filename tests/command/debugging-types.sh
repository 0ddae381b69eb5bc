# Without optimization gdb prints a variable of every kind.
# needs: gdb
cp "$PROJECT"/tests/debugging/types.* .
for route in -pipe -Wa,--warn -fPIC; do
    quiet weft -g -w $route types.c -o program
    gdb -nx -batch -ex "break $(grep -n '/\* stop' types.c | cut -d: -f1)" -ex 'break old_style' \
        -ex "break $(grep -n '/\* outside' types.c | cut -d: -f1)" -ex run -ex 'echo start\n' -x types.gdb ./program >session 2>&1
    sed -E '1,/^start$/d; /^(Breakpoint|[0-9]|$)/d; s/0x[0-9a-f]{4,}/ADDRESS/g' session | diff types.expected -
done
