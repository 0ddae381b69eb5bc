int n, f(void); _Thread_local int local; struct s { int x; }; struct flexible { int x, rest[]; };
int a = n; // error: initializer element is not constant
int b = f(); // error: initializer element is not constant
int c = 1 / 0; // error: initializer element is not constant
int *d = &local; // error: initializer element is not constant
short e = (short)(long)&n; // error: initializer element is not constant
int g[2] = 1; // error: invalid initializer
int h[2] = "a"; // error: cannot initialize array of 'int' from a string literal with type array of 'char'
struct s i = 1; // error: invalid initializer
struct s j = {.y = 1}; // error: 'struct s' has no member named 'y'
struct s k = {[0] = 1}; // error: array index in non-array initializer
int l[2] = {.x = 1}; // error: field name not in record or union initializer
int m[2] = {[2] = 1}; // error: array index in initializer exceeds array bounds
int o[2] = {[-1] = 1}; // error: array index in initializer exceeds array bounds
int p[2] = {[n] = 1}; // error: nonconstant array index in initializer
int q[4] = {[2 ... 1] = 1}; // error: empty index range in initializer
double r = &n; // error: incompatible types when initializing type 'double' using type 'int *'
struct flexible t[1] = {{1, {2}}}; // error: initialization of flexible array member in a nested context
void u(void) { struct flexible a = {1, {2}}; } // error: non-static initialization of a flexible array member
void v(void) { int a[n] = {1}; } // error: variable-sized object may not be initialized
void w(void) { int a; static int *b = &a; } // error: initializer element is not constant
void x(void) { (int[n]){1}; } // error: compound literal has variable size
int y = (1, 2); // error: initializer element is not constant
