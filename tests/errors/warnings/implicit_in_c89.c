// flags: -std=gnu89 -Werror=implicit-function-declaration
int f(void) { return missing(); } // error: implicit declaration of function
