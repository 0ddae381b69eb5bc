__attribute__((cold)) void function(void);
int variable __attribute__((copy(function))); // warning: different kind
void function(void) __attribute__((copy(function))); // warning: redeclaration of the referenced symbol
int number __attribute__((copy(1))); // error: cannot be a constant
int text __attribute__((copy("a"))); // error: cannot be a string
int nothing __attribute__((copy)); // error: wrong number of arguments
