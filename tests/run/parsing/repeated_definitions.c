// C23: types with the same tag and the same members are compatible, and one scope may define them twice.
// flags: -std=c23
#define IS(value, type) _Generic(value, type: true, default: false)

enum suit { CLUBS, HEARTS = 4 };
enum suit { HEARTS = 4, CLUBS = 0 };
enum small : short { ONE = 1 };
enum small : short { ONE = 1 };
struct tree { struct leaf { struct tree *up; } leaf; union { int i; struct { char c; }; }; } tree;
struct tree { struct leaf { struct tree *up; } leaf; union { int i; struct { char c; }; }; };
static_assert(IS(tree, struct tree));
enum suit suit;
struct cell { int first; } cell;

// Inside a repeated definition, the tag means the earlier one.
struct measured { int a; char b[4]; };
struct measured { int a; char b[sizeof(struct measured) / 2]; };
enum sized { SIZE = 4 };
enum sized { SIZE = sizeof(enum sized) };

int main(void) {
    {
        enum suit { CLUBS, HEARTS = 4 };
        struct tree { struct leaf { struct tree *up; } leaf; union { int i; struct { char c; }; }; } copy = tree;
        static_assert(IS(suit, enum suit) && IS(&tree, struct tree *));
        if (copy.c) return 1;
    }
    {
        enum suit { CLUBS, HEARTS = 5 };
        struct cell { long second; } other = {};
        static_assert(!IS(suit, enum suit) && !IS(cell, struct cell));
        {
            struct cell { long second; };
            static_assert(IS(other, struct cell));
        }
    }
}
