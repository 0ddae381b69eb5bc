# A debugger shows the values of numbers that are stored big-endian.
# needs: gdb
cat >packet.c <<'END'
typedef unsigned short Port;
struct __attribute__((scalar_storage_order("big-endian"))) {
    int a : 3, b : 10;
    const Port port;
    float ratio;
    int grid[2][2];
    struct { int n; } inner;
} packet = {1, -2, 80, 1.5, {{1, 2}, {3, 4}}, {5}};
int main(void) {}
END
for flags in -O0 '-O2 -flto'; do
    weft -g $flags -rdynamic packet.c -o packet
    gdb -batch -nx -ex 'print packet' packet >shown
    grep -F '{a = 1, b = -2, port = 80, ratio = 1.5, grid = {{1, 2}, {3, 4}}, inner = {n = 5}}' shown
done
