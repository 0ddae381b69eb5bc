// Static and automatic objects get the same value from the same initializer.
#include <stdlib.h>
#include <string.h>

#define SAME(type, expected, ...)                                        \
    do {                                                                 \
        static type fixed = __VA_ARGS__;                                 \
        type automatic = __VA_ARGS__;                                    \
        _Static_assert(sizeof fixed == sizeof expected - 1, "size");     \
        if (memcmp(&fixed, expected, sizeof fixed) != 0) exit(__LINE__); \
        if (memcmp(&automatic, expected, sizeof fixed) != 0) exit(__LINE__); \
    } while (0)

typedef char open[], grid[2][3];
typedef struct { char a, b[2]; struct { char c, d; }; char e; } nested;
typedef struct { char a, b; } pairs[];
typedef union { char bytes[4]; char one; struct { char x, y; } two; } choice;
typedef struct { unsigned char low : 3, : 2, high : 3; } bits;

struct flexible { char first, rest[]; } flexible = {1, {2, 3, 4}};
struct outer { char first; struct flexible inner; } outer = {1, {2, "text"}};
int table[4], *inside = &table[1] + 2;
long distance = &table[3] - table, offset = (long)&((nested *)0)->e;
const int seven = 7;
int fourteen = seven * 2, letter = "abc"[1];
_Complex double square = (1 + 2i) * (1 + 2i);
double root = __builtin_sqrt(16) + __builtin_ldexp(1, 3);
char sparse[1 << 24] = {1, [1 << 23] = 2, [5] = 3};

int main(void) {
    SAME(open, "ab\0", "ab");
    SAME(open, "ab\0", {"ab"});
    SAME(open, "\0\0\1\2", {[2] = 1, 2});
    SAME(open, "\7\7\1\7\2", {[0 ... 3] = 7, 2, [2] = 1});
    SAME(open, "abcdefghijklm", {97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109});
    SAME(grid, "\1\2\3\4\0\0", {1, 2, 3, 4});
    SAME(grid, "abcd\0\0", {"abc", "d"});
    SAME(grid, "\0\5\5\0\5\5", {[0 ... 1][1 ... 2] = 5});
    SAME(grid, "\4\0\0\0\0\0", {{1, 2, 3}, [0] = {4}});
    SAME(grid, "\1\4\3\0\0\0", {{1, 2, 3}, [0][1] = 4});
    SAME(nested, "\0\0\1\2\3\4", {.b[1] = 1, 2, 3, 4});
    SAME(nested, "\5\0\0\0\1\2", {.d = 1, 2, .a = 5});
    SAME(pairs, "\1\2\3\0", {1, 2, 3});
    SAME(choice, "\5\0\0\0", {.bytes = {1, 2, 3, 4}, .one = 5});
    SAME(choice, "\1\2\0\0", {.two.y = 2, .two.x = 1});
    SAME(bits, "\xa3", {3, 5});

    int calls = 0, once[3] = {[0 ... 2] = ++calls};
    if (calls != 1 || once[0] + once[2] != 2) return 1;
    if (flexible.rest[2] != 4 || strcmp(outer.inner.rest, "text") != 0) return 2;
    if (inside != table + 3 || distance != 3 || offset != 5 || fourteen != 14 || letter != 'b') return 3;
    if (square != -3 + 4i || root != 12) return 4;
    return sparse[0] != 1 || sparse[5] != 3 || sparse[1 << 23] != 2 || sparse[6] != 0;
}
