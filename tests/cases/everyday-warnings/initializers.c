// flags: -Wall -Wextra -Wno-unused
// warnings
struct pair { int a, b; };
struct outer { struct pair pair; int c; };
struct flexible { int n; int rest[]; };
struct named { char name[4]; int n; };
struct bits { int a : 3, b : 3; };
struct __attribute__((designated_init)) options { int a, b; };
union either { int i; char c; };
int use(int);
struct pair full = {1, 2};
struct pair partial = {1}; // warn: missing-field-initializers
struct pair zero = {0};
struct pair empty = {};
struct pair designated = {.a = 1};
struct outer flat = {1, 2, 3}; // warn: missing-braces
struct outer flat_zero = {0};
struct outer two_zeros = {0, 0}; // warn: missing-braces|missing-field-initializers
struct outer nested_zero = {{0}}; // warn: missing-field-initializers
struct outer nested = {{1}, 2}; // warn: missing-field-initializers
struct outer inner_partial = {.pair = {1}};
struct outer inner_designated = {{.a = 1}}; // warn: missing-field-initializers
struct outer by_path = {.pair.a = 1, 2};
struct outer by_member = {.pair = 1, 2}; // warn: missing-braces
struct pair list[] = {{1, 2}, {0}, {}};
struct pair last_short[] = {
    {1, 2},
    {0,
    },
    {3
    }, // warn: missing-field-initializers
};
int grid[2][2] = {1, 2, 3, 4}; // warn: missing-braces
struct flexible flexible = {1};
struct named named = {"abc"}; // warn: missing-field-initializers
struct named braced = {"abc", 1};
union either either = {1};
struct pair twice = {.a = 1, .a = 2}; // warn: override-init
struct pair again = {1, 2, .b = 3}; // warn: override-init
struct pair reversed = {.b = 1, .a = 2};
struct bits bits = {.b = 1, .a = 1};
struct outer whole = {.pair.a = 1, .pair = {1, 2}}; // warn: override-init
struct outer part = {.pair = {.a = 1}, .pair.b = 2};
int ranges[8] = {[0 ... 7] = 1, [3] = 2}; // warn: override-init
int apart[8] = {[0 ... 3] = 1, [4 ... 7] = 2};
union either both = {.i = 1, .c = 2}; // warn: override-init
struct options positional = {1, 2}; // warn: designated-init
struct options by_name = {.a = 1};
void automatic(struct pair p) {
    struct pair effects = {.a = use(1), .a = 2}; // warn: override-init-side-effects
    struct outer copied = {p, 1};
    struct outer only = {p}; // warn: missing-field-initializers
    p = (struct pair){1}; // warn: missing-field-initializers
}
