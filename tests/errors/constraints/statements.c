void f1(void) { break; } // error: break statement not within loop or switch
void f2(int n) { switch (n) { case 1: continue; } } // error: continue statement not within a loop
void f3(void) { case 1: ; } // error: case label not within a switch statement
void f4(void) { default: ; } // error: 'default' label not within a switch statement
void f5(int n) { switch (n) { case 1: case 1: ; } } // error: duplicate case value
void f6(int n) { switch (n) { case 1 ... 5: case 3: ; } } // error: duplicate (or overlapping) case value
void f7(int n) { switch (n) { default: default: ; } } // error: multiple default labels in one switch
void f8(int n) { switch (n) { case n: ; } } // error: case label does not reduce to an integer constant
void f9(double d) { switch (d) { } } // error: switch quantity not an integer
void f10(void) { goto nowhere; } // error: label 'nowhere' used but not defined
void f11(void) { twice: twice: ; } // error: duplicate label 'twice'
void f12(int n) { goto inside; { int a[n]; inside: ; } } // error: jump into scope of identifier with variably modified type
void f13(int n) { switch (n) { int a[n]; case 1: ; } } // error: switch jumps into scope of identifier with variably modified type
void f14(void) { goto inside; ({ inside: 1; }); } // error: jump into statement expression
void f15(double d) { goto *d; } // error: computed goto must be pointer type
void f16(void) { struct { int x; } s; if (s) ; } // error: used struct type value where scalar is required
void f17(void) { else; } // error: 'else' without a previous 'if'
void f18(int n) { if (n) int x; } // error: expected expression before 'int'
void f19(int n) { n = 1 n = 2; } // error: expected ';' before 'n'
void f20(int n) { do ; n++; } // error: expected 'while' before 'n'
void f21(int n) { __asm__("" : "r"(n)); } // error: output operand constraint lacks '='
void f22(int n) { __asm__("" : "=r"(n + 1)); } // error: lvalue required in 'asm' statement
void f23(int n) { __asm__("%[x]" : : "r"(n)); } // error: undefined named operand 'x'
