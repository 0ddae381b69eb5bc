# The back end's calls reach the library, whatever statics the program has and however it is built.
cat >own.c <<'END'
static int caught;
static void *memcpy(void *to, const void *from, unsigned long size) __attribute__((noipa KEPT));
static void *memcpy(void *to, const void *from, unsigned long size) { caught++; return to; }
static int memset = 3;
__attribute__((noipa)) static long __udivti3(void) { return ++caught; }
static inline __attribute__((always_inline)) int forced(void) { return memset++; }
int own(void) { memcpy(0, 0, 0); return __udivti3() + forced(); }
END
cat >user.c <<'END'
int own(void);
volatile int size = 5;
volatile unsigned __int128 wide = 100, divisor = 7;
int main(void) {
    char text[8] = {0};
    __builtin_memcpy(text, "abcde", size);
    __builtin_memset(text, 'z', size - 4);
    return text[0] != 'z' || text[4] != 'e' || wide / divisor != 14 || own() != 5;
}
END
cat own.c user.c >both.c
for level in -O0 -O2; do
    weft -w $level -DKEPT= both.c -o program
    ./program
    weft -w $level -DKEPT= -S both.c
    weft both.s -o program
    ./program
done
weft -w -O2 -flto -DKEPT= both.c -o program
./program
weft -w -O2 -flto -DKEPT=,used own.c user.c -o program
./program

# A static that is marked as used is there for the calls that cannot be seen in its own unit.
weft -w -O2 -DKEPT=,used -c both.c
nm both.o >symbols
has "t memcpy" symbols
lacks "U memcpy" symbols

# Nor does another unit's static catch a name in an asm statement.
echo 'static int opterr = 9; int *other(void) { return &opterr; }' >static.c
cat >asm.c <<'END'
int *other(void);
int main(void) {
    int *address;
    __asm__("movq opterr@GOTPCREL(%%rip), %0" : "=r"(address));
    return *address != 1 || *other() != 9;
}
END
weft -O2 -flto static.c asm.c -o program
./program
