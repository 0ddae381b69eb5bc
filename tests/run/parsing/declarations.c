// Scopes, old-style definitions, inline definitions, and the GNU forms of declaration.
// flags: -w
typedef int name;

static int hidden(char name) { return sizeof(name); }
static int old(narrow, real, implied) char narrow; float real; { return narrow + (int)real + implied; }
static int rows(int n, int grid[][n++]) { return sizeof *grid / sizeof **grid + n; }
static int (*pick(enum { first, second } which))(char) { return which == second ? hidden : 0; }

inline int twice(int n) { return 2 * n; }
extern int twice(int);
extern inline __attribute__((gnu_inline)) int replaced(void) { return 1; }
int replaced(void) { return 2; }

int never_defined(void);
static inline int unreferenced(void) { return never_defined(); }

typedef union { int *number; char *text; } __attribute__((transparent_union)) either;
static int first_byte(either pointer) { return *pointer.text; }

int main(void) {
    int grid[2][3], n = 2;
    if (hidden(0) != 1 || old(257, 2.5, 4) != 7 || rows(3, grid) != 7 || pick(1) != hidden) return 1;
    if (twice(2) != 4 || replaced() != 2 || sizeof unreferenced() != 4) return 2;
    typedef char row[n++];
    if (sizeof(row) != 2 || sizeof(row) != 2 || n != 3) return 3;
    if (sizeof(char[n++]) != 3 || sizeof(char (*)[n++]) != 8 || n != 4) return 4;
    if ((n++ ?: 9) != 4 || n != 5 || first_byte("x") != 'x') return 5;
    {
        name name = 1;
        __auto_type copy = name + 1L;
        if (sizeof copy != 8) return 6;
    }
name:
    return ({ __label__ name; goto name; name: 0; }) + later();
}

int later(void) { return 0; }
