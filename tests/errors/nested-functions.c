void undefined(void) { auto int f(void); } // error: nested function 'f' declared but never defined
void twice(void) { void f(void) {} void f(void) {} } // error: redefinition of 'f'
void differs(void) { auto int f(int); long f(int x) { return x; } } // error: conflicting types for 'f'
void linked(void) { int g(void); int g(void) { return 0; } } // error: static declaration of 'g' follows non-static declaration
void stored(void) { static void f(void) {} } // error: invalid storage class for function 'f'
void external(void) { extern void f(void) {} } // error: nested function 'f' declared 'extern'
void hidden(void) { out:; void f(void) { goto out; } } // error: label 'out' used but not defined
void stolen(void) { __label__ out; void f(void) { out:; } } // error: duplicate label 'out'
void loop(void) { for (;;) { void f(void) { break; } } } // error: break statement not within loop or switch
void constant(int n) { int f(void) { return n; } static int (*p)(void) = f; } // error: initializer element is not constant
void early(void) { __attribute__((constructor)) void f(void) {} } // error: attribute 'constructor' on a nested function is not supported
void jump(void) { __label__ out; void f(void) { asm goto("" :::: out); } out:; } // error: 'asm goto' out of a nested function is not supported
