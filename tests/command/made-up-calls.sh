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

# Copies and fills follow a label on the library's function, in that unit alone.
cat >labelled.c <<'END'
void *memcpy(void *, const void *, unsigned long) __asm__("own_copy");
void *memset(void *, int, unsigned long) __asm__("own_fill");
struct big { char bytes[100000]; } first = {{1}}, second;
extern int copies, fills;
__attribute__((noipa)) static void copy(struct big *to, struct big *from) { *to = *from; }
__attribute__((noipa)) static void keep(struct big *big) {}
int main(void) {
    struct big zeros = {0};
    keep(&zeros);
    copy(&second, &first);
    return !(copies && fills && second.bytes[0] == 1);
}
END
cat >own.c <<'END'
#include <string.h>
int copies, fills;
void *own_copy(void *to, const void *from, size_t size) { copies++; return memcpy(to, from, size); }
void *own_fill(void *to, int byte, size_t size) { fills++; return memset(to, byte, size); }
END
for flags in -O0 -O2 '-O2 -flto'; do
    weft $flags labelled.c own.c -o program
    ./program
done
weft -O2 --emit-ir labelled.c -o labelled.wir
weft labelled.wir own.c -o program
./program
