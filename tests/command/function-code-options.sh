# Which functions get a canary, and that each keeps its own choices through a link.

# Whether the code of function $2 in the object or program $1 matches $3.
holds() { objdump -dr --disassemble="$2" "$1" | grep -q "$3"; }
guarded() { holds "$1" "$2" 'fs:0x28' || { echo "$2 has no canary"; exit 1; }; }
bare() { if holds "$1" "$2" 'fs:0x28'; then echo "$2 has a canary"; exit 1; fi; }

cat >kinds.c <<'END'
void use(void *);
void four(void) { char text[4]; use(text); }
void eight(void) { char text[8]; use(text); }
void nested(void) { struct { int n; struct { char text[9]; } in[2]; } s; use(&s); }
void numbers(void) { int list[9]; use(list); }
void scalar(void) { long n; use(&n); }
int copied(const char *from, unsigned long n) { char text[16]; __builtin_memcpy(text, from, n); return text[3]; }
struct line { char text[40]; };
int parameter(struct line line, int at) { line.text[at] = 0; return line.text[3]; }
__attribute__((stack_protect)) int asks(int n) { return n; }
__attribute__((no_stack_protector)) void declines(void) { char text[64]; use(text); }
END
for level in -O0 -O2; do
    weft $level -c kinds.c -fstack-protector
    for name in eight nested copied parameter asks; do guarded kinds.o $name; done
    for name in four numbers scalar declines; do bare kinds.o $name; done
    weft $level -c kinds.c -fstack-protector --param=ssp-buffer-size=4
    guarded kinds.o four
    weft $level -c kinds.c -fstack-protector-strong
    for name in four numbers scalar copied parameter; do guarded kinds.o $name; done
    weft $level -c kinds.c -fstack-protector-all
    bare kinds.o declines
    weft $level -c kinds.c -fstack-protector-explicit
    guarded kinds.o asks
    bare kinds.o eight
done

cat >hard.c <<'END'
void use(void *);
void protected(void) { char text[16]; use(text); }
END
cat >soft.c <<'END'
#include <stdio.h>
void protected(void);
__attribute__((noipa)) void use(void *pointer) {}
__attribute__((noipa)) void unprotected(void) { char text[16]; use(text); puts(""); }
int main(void) { protected(); unprotected(); }
END
weft -O2 -flto -c hard.c -fstack-protector-strong -fno-plt -fcf-protection
weft -O2 -flto -c soft.c
weft -O2 -flto hard.o soft.o -o mixed
./mixed
guarded mixed protected
holds mixed protected endbr64
bare mixed unprotected
bare mixed main
holds mixed unprotected 'puts@plt'
