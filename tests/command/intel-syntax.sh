# -masm=intel prints what assembles to the same object, and fills in templates in that syntax.
cat >names.c <<'END'
#include <cpuid.h>
#include <stdio.h>
extern int rax, Byte;
static int st[2] = { 1, 2 }, *offset = &rax;
_Thread_local int mod = 3;
__attribute__((noipa)) int shl(int al) { return al + st[al & 1] + mod; }
__attribute__((noipa)) static long double xmm0(long double a, long double b) { return (a - b) / (b - 1) - a; }
int r8d(int n) {
    switch (n) { case 0: return shl(1); case 1: return rax; case 2: return Byte; case 3: return *offset; case 4: return 7; }
    return shl(n);
}
int main(int argc, char **argv) {
    volatile char pages[3 * 4096];
    pages[argc] = 0;
    st[argc]++;
    printf("%d %d %Lg %d\n", r8d(0), r8d(2), xmm0(9, 3), __get_cpuid_max(0, 0) > 0);
}
END
echo 'int rax = 4, Byte = 5;' >data.c
for flags in -O0 '-O2 -g' '-O2 -fPIC' '-O2 -fPIC -fno-plt' '-O2 -fno-pie' '-O2 -fstack-protector-all -fstack-clash-protection'; do
    for syntax in att intel; do
        quiet weft $flags -masm=$syntax -S names.c -o $syntax.s
        quiet as $syntax.s -o unit.o
        objdump -drs -j .text -j .data unit.o >$syntax.dump
    done
    diff att.dump intel.dump
    has '.intel_syntax noprefix' intel.s
    has 'DWORD PTR' intel.s
    quiet weft -no-pie unit.o data.c
    prints '7 5 -6 1' ./a.out
done

cat >templates.c <<'END'
#include <stdio.h>
int word = 5;
struct { char bytes[3]; } odd = { { 1, 2, 3 } };
int main(void) {
    int sum = 1, byte;
    long address;
    short narrow = 2;
    long double extended = 1.5, copy;
    __asm__("add{l %1, %0| %0, %1}" : "+r"(sum) : "m"(word));
    __asm__("add%z0 {%1, %0|%0, %1}" : "+m"(narrow) : "i"(40));
    __asm__("{movzbl %1, %0|movzx %0, %b1}" : "=r"(byte) : "m"(odd));
    __asm__("{addb %1, %b0|add %b0, %1}" : "+q"(byte) : "m"(odd));
    __asm__("lea {%a1, %0|%0, %a1}" : "=r"(address) : "r"(&word));
    __asm__("fld{t} %1; fadd %%st(0)" : "=t"(copy) : "m"(extended));
    printf("%d %d %d %d %Lg\n", sum, narrow, byte, address == (long)&word, copy);
}
END
for flags in '-masm=att -O2' '-masm=intel' '-masm=intel -O2 -g' '-masm=intel -O2 -flto'; do
    quiet weft $flags templates.c
    prints '6 42 2 1 3' ./a.out
done

# What the compiler itself adds to templates is in the same syntax.
cat >added.c <<'END'
#include <stdio.h>
__attribute__((noipa)) int is_set(int flag) {
    __asm__ goto("test %0, %0; jnz %l1" : : "r"(flag) : "cc" : set);
    return 0;
set:
    return 1;
}
__attribute__((noipa)) double first_argument(double given) {
    register double in_register __asm__("xmm0");
    return in_register;
}
int main(void) {
    register unsigned long stack __asm__("rsp");
    char local;
    printf("%d %d %d %g\n", is_set(0), is_set(5), (unsigned long)&local - stack < 4096, first_argument(2.5));
}
END
for flags in '-masm=att' '-masm=intel' '-masm=intel -O2'; do
    quiet weft $flags added.c
    prints '0 1 1 2.5' ./a.out
done

# Basic asm, and units of both syntaxes in one link.
printf '%s\n' '__asm__(".text\n.globl seven\nseven: mov eax, 7\nret"); int one(void) { int n; __asm__("mov %0, 1" : "=r"(n)); return n; }' >a.c
echo 'int seven(void), one(void); int main(void) { int n; __asm__("movl $8, %0" : "=r"(n)); return n - one() - seven(); }' >b.c
weft -O2 -flto -masm=intel -c a.c
weft -O2 -flto -c b.c
quiet weft -O2 -flto -masm=intel a.o b.o
./a.out
