/* One variable of each kind, for gdb to print at the line marked "stop". */
#include <stdarg.h>

typedef unsigned long word;
typedef int lanes __attribute__((vector_size(16)));
enum colour { RED, GREEN = 5, BLUE = -2 };
enum { ONLY_A_CONSTANT = 41 };
struct hidden;
struct node {
    const char *name;
    unsigned small : 3;
    int negative : 9;
    union { int whole; unsigned char bytes[4]; };
    struct { short x, y; } at;
    struct node *next;
    struct hidden *secret;
    int tail[];
};
struct large { long parts[4]; };
struct only_in_a_cast { int first; };

int global = 12;
int tentative[2][3];
static const double ratio = 0.25;
_Thread_local int per_thread = 8;
static _Thread_local short own_thread = 9;
extern char **environ;

static int twice(int x) { return 2 * x; }

int old_style(f, c) float f; char c; {
    return f + c; /* old style */
}

int inspect(int count, struct large by_value, long double extended, int grid[count][count + 1], ...) {
    static int calls = 3;
    struct node node = {"first", 5, -7, {0x01020304}, {1, 2}, 0, 0};
    enum colour colour = BLUE;
    word plain = 1UL << 40;
    lanes vector = {1, 2, 3, 4};
    _Complex double complex = 1.5 + 2.0i;
    _Atomic int atomic = 6;
    _Bool truth = 1;
    volatile signed char tiny = -3;
    __int128 huge = (__int128)1 << 100;
    _Float128 quad = 2.5;
    int (*function)(int) = twice;
    int *restrict only = &global;
    _Alignas(64) int aligned = 64;
    register int eager = 11;
    int varying[count];
    int shadowed = 1;
    for (int i = 0; i < count; i++)
        varying[i] = i * i;
    {
        static int calls = 30;
        int shadowed = 2;
        calls += ((struct only_in_a_cast *)only)->first + ONLY_A_CONSTANT + (environ != 0); /* stop */
    }
    return calls + shadowed + per_thread + own_thread; /* outside */
}

int main(void) {
    int grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    inspect(3, (struct large){{9, 8, 7, 6}}, 1.25L, grid);
    return old_style(1.5, 'a') != 98;
}
