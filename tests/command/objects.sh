# Things go in the sections where linkers look for them.
cat >places.c <<'END'
int zero, one = 1;
const int fixed = 2;
int *const moved = &one;
const char *text(void) { return "merged"; }
double number(double x) { return x * 1.25; }
END
weft -O2 -c places.c
objdump -t places.o | tr '\t' ' ' | sed -E 's/ [0-9a-f]{16} +/ /' >symbols
for line in ".bss zero" ".data one" ".rodata fixed" ".data.rel.ro moved" ".text text"; do has "$line" symbols; done
readelf -SW places.o >sections
for name in .rodata.str1.1 .rodata.cst8 .eh_frame .note.GNU-stack; do has "$name" sections; done
weft -O2 -c -fno-pie -fno-asynchronous-unwind-tables places.c
readelf -SW places.o >sections
lacks .data.rel.ro sections
lacks .eh_frame sections

# A function in a section of its own is collected, jump table and all.
cat >unused.c <<'END'
void missing(int);
void unused(int x) {
    switch (x) { case 0: missing(3); case 1: missing(1); case 2: missing(4); case 3: missing(1); case 4: missing(5); case 5: missing(9); }
}
int main(void) { return 0; }
END
refuses "undefined reference" weft -O2 unused.c
weft -O2 -ffunction-sections -fdata-sections -Wl,--gc-sections unused.c

# The zeros of a huge variable are never held in memory.
echo 'char huge[1L << 30] = {[5] = 1, [1L << 29] = 2};' >huge.c
(ulimit -d 400000; weft -c huge.c -o /dev/null)
weft -S huge.c
[ "$(wc -c <huge.s)" -lt 100000 ]

# More sections than the ELF header can count.
repeat 66000 'int v%d = 1;\n' >many.c
echo 'int main(void) { return v65999 - 1; }' >>many.c
weft -c -fdata-sections many.c
readelf -sW many.o | grep -q ' 66000 v[0-9]*$'

# The unwinder finds its way through our frames.
cat >unwind.c <<'END'
int backtrace(void **, int);
__attribute__((noinline)) int plain(int depth) {
    void *frames[64];
    volatile int count = depth ? plain(depth - 1) : backtrace(frames, 64);
    return count;
}
int main(void) { return plain(10) - plain(0) != 10; }
END
for level in -O0 -O2; do weft $level unwind.c; ./a.out; done
