# A function with `declare simd` or the attribute `simd` has the vector variants that GCC gives it.
cat >declared.h <<'END'
struct scale { long factor, offset, unused; };
#pragma omp declare simd
double blend(double x, float y, char weight);
#pragma omp declare simd notinbranch uniform(by, stride) linear(cell : -2) linear(i : stride) aligned(cell : 8)
int stepped(struct scale by, short stride, long *cell, int i, int x);
#pragma omp declare simd inbranch
void mark(int *place, _Bool flag);
#pragma omp declare simd simdlen(32)
#pragma omp declare simd simdlen(2) notinbranch
float wide(float x, short y);
#pragma omp declare simd uniform(factor) linear(i)
float scaled(float x, float factor, int i, int y);
__attribute__((simd("notinbranch"))) char *next(char *text);
END
cat >defined.c <<'END'
#include "declared.h"
double blend(double x, float y, char weight) { return x * weight + y; }
int stepped(struct scale by, short stride, long *cell, int i, int x) { return *cell * by.factor + by.offset + i * x; }
void mark(int *place, _Bool flag) { *place += 1 + flag; }
float wide(float x, short y) { return x - y; }
float scaled(float x, float factor, int i, int y) { return x * factor + i - y; }
char *next(char *text) { return text + 1; }

#pragma omp declare simd linear(val(a) : 300) linear(b : -1) linear(c : 3) aligned(d)
void odd(char a, unsigned b, void *c, int *d) {}
#pragma omp declare simd uniform(n) linear(p : n)
int old(p, n, x) int *p, n; float x; { return *p + x; }
#pragma omp declare simd uniform(n, rows) notinbranch simdlen(sizeof n)
double cell(int n, double rows[n][n], int i) { return rows[i][i]; }
int renamed(int) __asm__("other");
__attribute__((simd, weak)) int renamed(int x) { return x; }
int late(int x) { return x; }
#pragma omp declare simd inbranch
int late(int);
__attribute__((simd)) static int own(int x) { return x; }
__attribute__((simd)) inline int only_inline(int x) { return x; }
int user(int x) { return own(x) + only_inline(x); }
int only_inline(int);
END
variants() { nm -g --defined-only "$1" | grep -o '. _ZGV.*' | sort; }
gcc -O2 -fopenmp-simd -c defined.c -o theirs.o
quiet weft -Wall -O2 -fopenmp-simd -c defined.c
variants theirs.o >theirs
variants defined.o >ours
has 'T _ZGVeM8vvv_blend' ours
diff theirs ours

# The attribute needs no flag.
weft -c defined.c
variants defined.o >ours
has _ZGVdN4v_next ours
lacks blend ours

# GCC's vectorized loops call them.
cat >loops.c <<'END'
#include "declared.h"
enum { N = 128 };
float floats[N];
char bytes[N], *texts[N];
int ints[N];
int main(void) {
    int wrong = 0;
    for (int i = 0; i < N; i++) floats[i] = ints[i] = i - 9;
    for (int i = 0; i < N; i++) texts[i] = bytes + i;
#pragma omp simd
    for (int i = 0; i < N; i++) floats[i] = scaled(floats[i], 3, i, ints[i]);
#pragma omp simd
    for (int i = 0; i < N; i++) texts[i] = next(texts[i]);
    for (int i = 0; i < N; i++) wrong |= floats[i] != 3 * (i - 9) + 9 || texts[i] != bytes + i + 1;
    return wrong;
}
END
# Its loops call few kinds of variant, so these calls are spelt out.
cat >direct.c <<'END'
#include "declared.h"
#define VECTOR(type, lanes) type __attribute__((vector_size(sizeof(type) * lanes)))
typedef VECTOR(int, 4) ints;
typedef VECTOR(long, 2) longs;
typedef VECTOR(double, 2) doubles;
typedef VECTOR(float, 2) floats;
typedef VECTOR(char, 2) bytes;
ints _ZGVbN4uuln16a8ls1v_stepped(struct scale, short, long *, int, ints);
void _ZGVbM2vv_mark(longs, bytes, longs);
doubles _ZGVbM2vvv_blend(doubles, floats, bytes, doubles);
typedef VECTOR(float, 4) four;
typedef VECTOR(short, 8) eight;
struct many { four parts[8]; } _ZGVbN32vv_wide(four, four, four, four, four, four, four, four, eight, eight, eight, eight);
ints _ZGVbN4ls1uv_old(int *, int, VECTOR(float, 4));
int main(void) {
    struct scale by = {3, 4};
    long cells[] = {1, 0, 2, 0, 3, 0, 4};
    ints steps = _ZGVbN4uuln16a8ls1v_stepped(by, -3, cells + 6, 5, (ints){1, 10, 100, 1000});
    for (int lane = 0, x = 1; lane < 4; lane++, x *= 10)
        if (steps[lane] != stepped(by, -3, cells + 6 - 2 * lane, 5 - 3 * lane, x)) return 1;

    four x = {0, 1, 2, 3};
    eight y = {0, 1, 2, 3, 4, 5, 6, 7};
    struct many all = _ZGVbN32vv_wide(x, x + 4, x + 8, x + 12, x + 16, x + 20, x + 24, x + 28, -y, -y - 8, -y - 16, -y - 24);
    for (int lane = 0; lane < 32; lane++)
        if (all.parts[lane / 4][lane % 4] != 2 * lane) return 2;

    int marked = 0;
    _ZGVbM2vv_mark((longs){0, (long)&marked}, (bytes){0, 1}, (longs){0, 1L << 40});
    doubles blended = _ZGVbM2vvv_blend((doubles){2, 3}, (floats){4, 5}, (bytes){-6, 7}, (doubles){-0.0, 0});
    int row[] = {1, 0, 2, 0, 3, 0, 4};
    ints sums = _ZGVbN4ls1uv_old(row, 2, (VECTOR(float, 4)){10, 20, 30, 40});
    return marked != 2 || blended[0] != -8 || sums[0] != 11 || sums[3] != 44;
}
END
gcc -O2 -c direct.c
for flags in -O0 '-O2 -g -fPIC' '-O2 -flto'; do
    weft $flags -fopenmp-simd defined.c direct.o -o direct
    ./direct
done
for feature in sse2 avx avx2 avx512f; do
    gcc -O2 -fopenmp-simd -m$feature -c loops.c
    nm -u loops.o | grep -q '_ZGV.*_scaled'
    weft -O2 -fopenmp-simd defined.c loops.o -o loops
    if grep -qw $feature /proc/cpuinfo; then ./loops; fi
done

# What no vector can hold gets none, as with GCC.
cat >none.c <<'END'
__attribute__((simd)) long double extended(int x) { return x; }
#pragma omp declare simd simdlen(3)
int three(int x) { return x; }
END
weft -fopenmp-simd -c none.c 2>said
has "unsupported return type 'long double' for simd" said
has 'unsupported simdlen 3' said
nm none.o >symbols
lacks _ZGV symbols
