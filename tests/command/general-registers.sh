# `-mno-sse`, `-mno-sse2`, `-mno-80387` and `-mgeneral-regs-only`.

echo >empty.c
for flags in -mno-sse -mno-sse2 -mno-80387 -msoft-float -mgeneral-regs-only "-mno-sse -msse" "-mno-sse2 -msse" \
    "-mgeneral-regs-only -msse4.2" "-march=nehalem -mno-sse" "-msoft-float -mhard-float" \
    "-mgeneral-regs-only -msse2 -m80387"; do
    for compiler in gcc weft; do
        $compiler $flags -dM -E empty.c | grep -E 'SSE|MMX|SOFT_FLOAT|FLT_EVAL_METHOD|IEC_559|POPCNT' | sort >$compiler.macros
    done
    diff gcc.macros weft.macros
done

cat >integers.c <<'END'
#include <stdarg.h>
struct block { long word[40]; };
void take(void *);
void copy(struct block *to, struct block *from) { *to = *from; }
void local(void) { struct block unset; take(&unset); }
void clear(long *p) { p[0] = p[1] = 0; }
void add(int *restrict to, int *restrict from) { for (int i = 0; i < 64; i++) to[i] += from[i]; }
void fill(char *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
void move(double *to, double *from) { to[0] = from[0]; to[1] = 2; }
void variadic(int n, ...) { va_list list; va_start(list, n); take(list); va_end(list); }
__attribute__((ms_abi)) void microsoft(void) { take(0); }
END
weft -O2 -S integers.c
has xmm integers.s
for flags in -O0 -Og -Os -O2 "-O3 -march=x86-64-v4" "-O2 -g -fPIC -fstack-protector-all" \
    "-O2 -ftrivial-auto-var-init=pattern -fzero-call-used-regs=all"; do
    weft $flags -mgeneral-regs-only -S integers.c
    for word in %xmm %ymm %zmm fldz vzero memcpy memset; do lacks $word integers.s; done
done
weft -O2 -mno-sse -fsanitize=address,undefined -c integers.c

# The restriction lasts through the IR's text and a link.
weft -O2 -flto -mno-sse -fPIC -c integers.c
weft -O2 -flto -shared -nostdlib integers.o -o integers.so
objdump -d integers.so >integers.txt
has '<variadic>' integers.txt
lacks xmm integers.txt

# With SSE alone, the conventions still have the registers saved.
weft -O2 -mno-sse2 -S integers.c
has xmm7 integers.s
has xmm15 integers.s
for word in padd pxor movdq; do lacks $word integers.s; done

cat >inlining.c <<'END'
static int with(int x) { return x * 3; }
static inline __attribute__((always_inline)) void forced(long *p) { p[0] = p[1] = 0; }
__attribute__((target("no-sse"))) static int without(int x) { return x * 5; }
__attribute__((target("no-sse"))) int calls_with(int x, long *p) { forced(p); return with(x) + 1; }
int calls_without(int x) { return without(x) + 1; }
END
weft -O2 -S inlining.c
grep -q 'call.with$' inlining.s
grep -q 'call.without$' inlining.s
lacks xmm inlining.s
lacks forced inlining.s

echo '__attribute__((target("sse2"))) double twice(double x) { return x + x; }' >again.c
weft -O2 -mgeneral-regs-only -S again.c
has addsd again.s

printf 'void scale(TYPE *p) {\n    *p *= 3;\n}\n' >scale.c
for level in -O0 -O2; do
    refuses "scale.c:2:" weft $level -c scale.c -DTYPE=double -mno-sse
    refuses "with SSE disabled" weft $level -c scale.c -DTYPE=double -mno-sse
    refuses "with SSE2 disabled" weft $level -c scale.c -DTYPE=float -mno-sse2
    refuses "with the x87 disabled" weft $level -c scale.c -DTYPE='long double' -mno-80387
    weft $level -c scale.c -DTYPE='long double' -mno-sse
    weft $level -c scale.c -DTYPE=double -mno-80387
done
echo 'void f(int x) { __asm__("" : : OPERANDS); }' >assembly.c
refuses "needs an SSE register" weft -c assembly.c -mno-sse -DOPERANDS='"x"(x)'
refuses "cannot be clobbered" weft -c assembly.c -mno-sse -DOPERANDS=': "xmm6"'
