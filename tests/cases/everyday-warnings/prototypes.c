// flags: -Wall -Wextra -Wno-unused -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wredundant-decls -Wnested-externs -Waggregate-return
// warnings
int old(); // warn: strict-prototypes
int (*pointer)(); // warn: strict-prototypes
int declared(void);
int declared(void); // warn: redundant-decls
int declared(void) { return 0; }
int declared(void); // warn: redundant-decls
int undeclared(void) { return 0; } // warn: missing-prototypes
static int internal(void) { return 0; }
inline int inlined(void) { return 0; }
int empty() { return 0; } // warn: old-style-definition|strict-prototypes
int listed(int);
int listed(a) int a; { return a; } // warn: old-style-definition
extern int object;
extern int object; // warn: redundant-decls
int object;
int object = 1;
static int tentative;
static int tentative; // warn: redundant-decls
struct pair { int a, b; };
struct pair make(void);
static int nested(void) {
    extern int inside; // warn: nested-externs
    int declared(void); // warn: nested-externs|redundant-decls
    return 0;
}
int static late; // warn: old-style-declaration
const static int later = 1; // warn: old-style-declaration
static int inline latest(void) { return 0; } // warn: old-style-declaration
__attribute__((unused)) static int fine;
const const int twice = 1; // warn: duplicate-decl-specifier
typedef const int constant;
const constant once = 1;
#define CONST const
const CONST int by_macro = 1;
const int qualified(void); // warn: ignored-qualifiers
constant by_typedef(void); // warn: ignored-qualifiers
const int *pointee(void);
char *const fixed(void); // warn: ignored-qualifiers
__attribute__((constructor(50))) static void early(void) {} // warn: prio-ctor-dtor
__attribute__((constructor(500))) static void soon(void) {}
__attribute__((const)) static int target(void) { return 1; }
int weaker(void) __attribute__((alias("target"))); // warn: missing-attributes
int equal(void) __attribute__((const, alias("target")));
long other_type(void) __attribute__((const, alias("target"))); // warn: attribute-alias
struct pair returned(void);
struct pair returned(void) { return make(); } // warn: aggregate-return
void main(long count) {} // warn: main
