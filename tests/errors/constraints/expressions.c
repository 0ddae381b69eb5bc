struct s { int x, bits : 3; const int fixed; } s, make(void); struct t { int x; } t; struct missing *m; int *p, n, v[2]; char *c; double d; void nothing(void); int two(int, int);
int f1(void) { return undeclared; } // error: 'undeclared' undeclared (first use in this function)
int f2(void) { return 1 +; } // error: expected expression before ';' token
int f3(void) { return *n; } // error: invalid type argument of unary '*' (have 'int')
int f4(void) { return s.y; } // error: 'struct s' has no member named 'y'
int f5(void) { return n.x; } // error: request for member 'x' in something not a structure or union
int f6(void) { return s->x; } // error: invalid type argument of '->' (have 'struct s')
int f7(void) { return (&s).x; } // error: request for member 'x' in a pointer
int f8(void) { return m->x; } // error: invalid use of undefined type 'struct missing'
int f9(void) { return n[1]; } // error: subscripted value is neither array nor pointer nor vector
int f10(void) { return p[d]; } // error: array subscript is not an integer
int f11(void) { return n(); } // error: called object is not a function or function pointer
int f12(void) { return two(1); } // error: too few arguments to function 'two'
int f13(void) { return two(1, 2, 3); } // error: too many arguments to function 'two'
int f14(void) { return two(1, s); } // error: incompatible type for argument 2 of 'two'
int f15(void) { return two(1, nothing()); } // error: invalid use of void expression
int f16(void) { return nothing(); } // error: void value not ignored as it ought to be
int f17(void) { return s; } // error: incompatible types when returning type 'struct s' but 'int' was expected
int f18(void) { return s + 1; } // error: invalid operands to binary + (have 'struct s' and 'int')
int f19(void) { return d % 2; } // error: invalid operands to binary % (have 'double' and 'int')
int f20(void) { return ~d; } // error: wrong type argument to bit-complement
int f21(void) { return -p; } // error: wrong type argument to unary minus
int f22(void) { return !s; } // error: wrong type argument to unary exclamation mark
int f23(void) { return s && 1; } // error: used struct type value where scalar is required
int f24(void) { return s == s; } // error: invalid operands to binary == (have 'struct s' and 'struct s')
int f25(void) { return p < d; } // error: invalid operands to binary < (have 'int *' and 'double')
int f26(void) { return p + p; } // error: invalid operands to binary + (have 'int *' and 'int *')
int f27(void) { return p - c; } // error: invalid operands to binary - (have 'int *' and 'char *')
int f28(void) { return m + 1 != m; } // error: invalid use of undefined type 'struct missing'
int f29(void) { return n ? s : t; } // error: type mismatch in conditional expression
int f30(void) { return n ? p : d; } // error: type mismatch in conditional expression
void f31(void) { 1 = n; } // error: lvalue required as left operand of assignment
void f32(void) { (long)n = 1; } // error: lvalue required as left operand of assignment
void f33(void) { v = p; } // error: assignment to expression with array type
void f34(void) { s.fixed = 1; } // error: assignment of read-only member 'fixed'
void f35(void) { s = make(); } // error: assignment of read-only variable 's'
void f36(void) { make().x = 1; } // error: lvalue required as left operand of assignment
void f37(const int a) { a++; } // error: increment of read-only parameter 'a'
void f38(void) { n++ ++; } // error: lvalue required as increment operand
void f39(void) { p = d; } // error: incompatible types when assigning to type 'int *' from type 'double'
void f40(void) { p *= 2; } // error: invalid operands to binary * (have 'int *' and 'int')
void f41(void) { p = &1; } // error: lvalue required as unary '&' operand
void f42(void) { p = &s.bits; } // error: cannot take address of bit-field 'bits'
void f43(register int a) { p = &a; } // error: address of register variable 'a' requested
void f44(void) { (struct t)n; } // error: conversion to non-scalar type requested
void f45(void) { (int)s; } // error: aggregate value used where an integer was expected
void f46(void) { (double)p; } // error: pointer value used where a floating-point was expected
void f47(void) { (int *)d; } // error: cannot convert to a pointer type
void f48(void) { (int[2])p; } // error: cast specifies array type
void f49(void) { n = sizeof *m; } // error: invalid application of 'sizeof' to incomplete type 'struct missing'
void f50(void) { n = sizeof s.bits; } // error: 'sizeof' applied to a bit-field
void f51(void) { n = _Generic(d, int: 1); } // error: '_Generic' selector of type 'double' is not compatible with any association
void f52(void) { n = _Generic(n, int: 1, signed: 2); } // error: '_Generic' specifies two compatible types
void f53(void) { n = 09; } // error: invalid digit "9" in octal constant
void f54(void) { n = 1z; } // error: invalid suffix "z" on integer constant
void f55(void) { c = u"a" U"b"; } // error: unsupported non-standard concatenation of string literals
void f56(void) { (n ? n : n) = 1; } // error: lvalue required as left operand of assignment
void f57(void) { (n, n) = 1; } // error: lvalue required as left operand of assignment
void f58(void) { +n = 1; } // error: lvalue required as left operand of assignment
void f59(int a) { __builtin_va_list l; __builtin_va_start(l, a); } // error: 'va_start' used in function with fixed arguments
void f60(void) { __builtin_add_overflow(d, n, p); } // error: argument 1 in call to function '__builtin_add_overflow' does not have integral type
void f61(void) { __atomic_load_n(&d, 0); } // error: operand type 'double *' is incompatible with argument 1 of '__atomic_load_n'
void f62(void) { n = __builtin_isnan(n); } // error: non-floating-point argument in call to function '__builtin_isnan'
void f63(void) { (int)n = 1; } // error: lvalue required as left operand of assignment
int g1 = ({ 1; }); // error: braced-group within expression allowed only inside a function
