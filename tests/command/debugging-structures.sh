# Optimized code shows structures that are in registers or in pieces, and the bounds of arrays.
# needs: gdb
source=$PROJECT/tests/debugging/structures.c
cat >script <<'END'
set print frame-arguments all
break look
commands
up
info locals
if $_any_caller_is("rows", 1)
print *row
end
continue
end
run one
END
for flags in -O2 '-O2 -gdwarf-4' '-O2 -Wa,--64' '-O2 -flto'; do
    quiet weft -g $flags "$source" -o program
    gdb -nx -batch -x script ./program >shown 2>&1
    has 'in_registers (p={x = 2, y = 2}, m={count = 7, mean = 8.5}, f={a = 1, b = 2, c = 3})' shown
    has 'on_stack (big={words = {2, 2, 3}, last = 4}' shown
    has 'first = {x = 4, y = 12}' shown
    has 'moving = {x = 5, y = 13}' shown
    has 'partly_assigned (p={x = 8, y = 3}, ' shown
    has 'rest = 5}' shown
    has 'p = {x = 9, y = 63}' shown
    has 'steps = 2' shown
    has 'line = {0, 3, 6}' shown
    has 'grid = {{10, 11, 12}, {13, 14, 15}}' shown
    has '= {13, 14, 15}' shown
done

for level in O0 O1 O2 O3; do
    quiet weft -g -$level -no-pie "$source" -o $level
    weft -$level -no-pie "$source" -o plain
    objcopy -O binary -j .text $level with
    objcopy -O binary -j .text plain without
    cmp with without
done
gdb -nx -batch -x "$PROJECT/tests/debugging/judge.py" -ex 'python judge("./O0", ["./O1", "./O2", "./O3"])' >verdict 2>&1
lacks WRONG verdict
[ "$(grep -c ': 0 wrong' verdict)" = 3 ] || die "$(cat verdict)"
