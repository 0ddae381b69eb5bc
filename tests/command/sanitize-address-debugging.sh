# A debugger finds the variables of a frame with redzones, on the real stack and on the fake one.
# needs: gdb libasan.so
ulimit -Sd unlimited

cat >frame.c <<'END'
__attribute__((noipa)) void stop(void *pointer) {}
__attribute__((noipa)) int work(int parameter) {
    int numbers[3] = {4, 5, parameter};
    stop(numbers);
    stop(&parameter);
    return numbers[1] - 5;
}
int main(void) { return work(6); }
END
for level in -O0 -O2; do
    weft $level -g -fsanitize=address frame.c -o frame
    for fake in 0 1; do
        ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=$fake \
            gdb -nx -batch -ex 'break work' -ex 'break stop' -ex run -ex continue -ex up -ex 'print numbers' \
            -ex 'print parameter' ./frame >shown 2>&1
        has 'Breakpoint 1, ' shown
        has '$1 = {4, 5, 6}' shown
        has '$2 = 6' shown
        if [ $level = -O0 ]; then has 'work (parameter=6) at frame.c:3' shown; fi
    done
done

# A pointer's value may be the address of a variable that has gone.
echo 'int f(void) { char unused[10], *pointer = unused; return pointer != 0; }' >gone.c
weft -O2 -g -fsanitize=address -c gone.c
