# At -Og, what a debugger assigns reaches the program. The compiler still knows sizes and immediates through variables.
# needs: gdb
cat >set.c <<'END'
#include <stdio.h>
struct big { long a[5]; };
int global;
static long first(struct big b) { return b.a[0]; }
static inline __attribute__((always_inline)) int forced(int n) {
    global = n; // INLINED
    return printf("%d ", global);
}
static void run(int parameter, int *through) {
    int constant = 1;
    int copy = parameter;
    double real = 0.5;
    const char *text = "old";
    struct { int x, y; } pair = { 1, 2 };
    struct big original = { { 1 } };
    struct big twin = original;
    global = 1;
    *through = 1;
    if (constant == 1) // HERE
        printf("unchanged ");
    printf("%d %d %d %g %s %d %d %d %ld ", constant, copy, parameter, real, text, pair.y, global, *through, first(twin));
    for (int i = 0; i < 3; i++)
        forced(i); // LOOP
}
int main(int count, char **words) {
    run(count, &count);
    puts("end");
}
END
line() { grep -n "// $1" set.c | cut -d: -f1; }
cat >set.gdb <<END
break $(line HERE)
run >printed
set var constant = 2, copy = 3, parameter = 4, real = 5.5, text = text + 1, pair.y = 6
set var global = 7, *through = 8, twin.a[0] = 9
tbreak $(line LOOP)
continue
set var i = 2
tbreak $(line INLINED)
continue
print n
continue
END
for flags in -O0 -Og '-Og -fPIC -fstack-protector-all -D_FORTIFY_SOURCE=2' '-Og -flto'; do
    quiet weft -g --verify-each $flags set.c -o set
    gdb -nx -batch -x set.gdb ./set >shown 2>&1
    has '$1 = 2' shown
    prints '2 3 4 5.5 ld 6 7 8 9 2 end' cat printed
done

cat >known.c <<'END'
#include <emmintrin.h>
#include <stdio.h>
#include <stdlib.h>
void missing(void);
static inline __attribute__((always_inline)) size_t room(void *p) { return __builtin_object_size(p, 1); }
static inline __attribute__((always_inline)) void require(int truth) { if (!truth) missing(); }
int main(int count, char **words) {
    struct { char name[6], rest[10]; } record;
    char small[4], large[40];
    char *member = record.name;
    char *start = large;
    char *either = small;
    if (count > 5)
        either = start + 10;
    char *chosen = count > 5 ? start : member;
    char *heap = malloc(count + 6);
    char *volatile hidden = small;
    require(sizeof small == 4);

    const int two = 2;
    int four = two * 2;
    int result;
    __asm__("movl %1, %0" : "=r"(result) : "i"(four + 1));
    int shifted = _mm_cvtsi128_si32(_mm_srli_si128(_mm_set_epi32(4, 3, 2, 1), four));
    printf("%zu ", room(chosen));
    printf("%zu %zu %zu ", room(member + 1), room(either), __builtin_object_size(either, 2));
    printf("%zu %d %d %d\n", __builtin_dynamic_object_size(heap, 0), (int)room(hidden), result, shifted);
}
END
for flags in -Og '-Og -g -fexceptions'; do
    quiet weft --verify-each $flags known.c -o known
    prints '40 5 30 4 7 -1 5 2' ./known
done
