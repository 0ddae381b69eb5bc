int a; long a; // error: conflicting types for 'a'
int b = 1; int b = 2; // error: redefinition of 'b'
static int c; int c; // error: non-static declaration of 'c' follows static declaration
int d; static int d; // error: static declaration of 'd' follows non-static declaration
int e; int e(void); // error: 'e' redeclared as different kind of symbol
typedef int f; int f; // error: 'f' redeclared as different kind of symbol
typedef int g; typedef long g; // error: conflicting types for 'g'
const int h; int h; // error: conflicting type qualifiers for 'h'
int i(int); int i(long); // error: conflicting types for 'i'
int j(); int j(char); // error: conflicting types for 'j'
int k(void) { return 0; } int k(void) { return 1; } // error: redefinition of 'k'
int l(int); int l(a, b) int a, b; { return a + b; } // error: number of arguments doesn't match prototype
int m(a) int a; { return a; } int m(char *); // error: conflicting types for 'm'
int n(a) int a, b; { return a; } // error: declaration for parameter 'b' but no such parameter
int o(int a, int a); // error: redefinition of parameter 'a'
int p(void, int); // error: 'void' must be the only parameter
int q(static int a); // error: storage class specified for parameter 'a'
int r(...); // error: ISO C requires a named argument before '...'
void s; // error: variable or field 's' declared void
extern int t; _Thread_local int t; // error: thread-local declaration of 't' follows non-thread-local declaration
auto int u; // error: file-scope declaration of 'u' specifies 'auto'
register int v; // error: register name not specified for 'v'
static extern int w; // error: multiple storage classes in declaration specifiers
long long long x; // error: 'long long long' is too long
signed unsigned y; // error: both 'signed' and 'unsigned' in declaration specifiers
short float z; // error: invalid combination of type specifiers
int double aa; // error: two or more data types in declaration specifiers
unknown ab; // error: unknown type name 'unknown'
restrict int ac; // error: invalid use of 'restrict'
int ad[-1]; // error: size of array 'ad' is negative
int ae[1.5]; // error: size of array 'ae' has non-integer type
void af[2]; // error: declaration of 'af' as array of voids
int ag[2](void); // error: declaration of 'ag' as array of functions
int ah(void)[2]; // error: 'ah' declared as function returning an array
int ai(void)(void); // error: 'ai' declared as function returning a function
int aj[2][]; // error: array type has incomplete element type 'int[]'
int ak[static 2]; // error: static or type qualifiers in non-parameter array declarator
int al = 1, am[al]; // error: variably modified 'am' at file scope
char an[1ull << 62][1ull << 62]; // error: size of array 'an' exceeds maximum object size '9223372036854775807'
struct missing ao; // error: storage size of 'ao' isn't known
struct missing ap = {0}; // error: variable 'ap' has initializer but incomplete type
struct missing aq(void) { } // error: return type is an incomplete type
void ar(struct missing a) { } // error: parameter 1 ('a') has incomplete type
void as(int a[*]) { } // error: '[*]' not allowed in other than function prototype scope
_Alignas(3) int at; // error: requested alignment '3' is not a positive power of 2
_Alignas(1) int au; // error: '_Alignas' specifiers cannot reduce alignment of 'au'
typedef _Alignas(8) int av; // error: alignment specified for typedef 'av'
_Atomic(int[2]) aw; // error: '_Atomic'-qualified array type
typedef int ax = 1; // error: typedef 'ax' is initialized (use '__typeof__' instead)
int ay(void) = 0; // error: function 'ay' is initialized like a variable
_Static_assert(1 > 2, "order"); // error: static assertion failed: "order"
_Static_assert(al, "variable"); // error: expression in static assertion is not constant
void az(void) { int a; int a; } // error: redeclaration of 'a'
void ba(int a) { int a; } // error: 'a' redeclared as different kind of symbol
void bb(void) { int a; extern int a; } // error: extern declaration of 'a' follows declaration with no linkage
void bc(void) { extern int a1 = 1; } // error: 'a1' has both 'extern' and initializer
void bd(void) { static int inner(void); } // error: invalid storage class for function 'inner'
void be(int n) { static int a[n]; } // error: storage size of 'a' isn't constant
void bf(int n) { extern int (*a2)[n]; } // error: object 'a2' with variably modified type must have no linkage
void bg(void) { int a[]; } // error: array size missing in 'a'
void bh(void) { _Thread_local int a; } // error: function-scope 'a' implicitly auto and declared '_Thread_local'
void bi(void) { __auto_type a; } // error: the declaration of 'a' requires an initializer
void bj(void) { for (static int i;;); } // error: declaration of non-automatic 'i' in 'for' loop initial declaration
int bk __attribute__((alias("nowhere"))); // error: 'bk' aliased to undefined symbol 'nowhere'
static int bl __attribute__((weak)); // error: weak declaration of 'bl' must be public
int bm __attribute__((vector_size(12))); // error: number of vector components 3 not a power of two
