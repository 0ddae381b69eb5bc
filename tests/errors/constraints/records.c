struct a { int x; }; struct a { int x; }; // error: redefinition of 'struct a'
struct b; union b *b; // error: 'b' defined as wrong kind of tag
struct c { struct c { int x; } y; }; // error: nested redefinition of 'struct c'
struct d { struct d self; }; // error: field 'self' has incomplete type
struct e { int x, x; }; // error: duplicate member 'x'
struct f { int x; struct { int x; }; }; // error: duplicate member 'x'
struct g { int f(void); }; // error: field 'f' declared as a function
struct h { void v; }; // error: variable or field 'v' declared void
struct i { int x : 33; }; // error: width of 'x' exceeds its type
struct j { int x : -1; }; // error: negative width in bit-field 'x'
struct k { int x : 0; }; // error: zero width for bit-field 'x'
struct l { float x : 1; }; // error: bit-field 'x' has invalid type
struct m { _Bool x : 2; }; // error: width of 'x' exceeds its type
struct n { int flexible[]; }; // error: flexible array member in a struct with no named members
struct o { int x, flexible[], y; }; // error: flexible array member not at end of struct
union p { int x, flexible[]; }; // error: flexible array member in union
struct q { static int x; }; // error: expected specifier-qualifier-list before 'static'
struct r { int x = 1; }; // error: expected ':', ',', ';', '}' or '__attribute__' before '=' token
enum s {}; // error: empty enum is invalid
enum { t, t }; // error: redeclaration of enumerator 't'
enum { u = 1.5 }; // error: enumerator value for 'u' is not an integer constant
enum { v = 0x7fffffff, w }; // error: overflow in enumeration values
enum x { y }; enum x { z }; // error: redeclaration of 'enum x'
