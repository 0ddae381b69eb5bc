// The address of a local variable must not outlive it.
// flags: -Wall
// warnings
#include <stdlib.h>
#include <string.h>

void use(void *);
int *global;

int *parameter(int a) { return &a; } // warn: return-local-addr
int *literal(void) { return (int[]){1, 2}; } // warn: return-local-addr
char *copied(void) { char b[8]; return strcpy(b, "x"); } // warn: return-local-addr
char *varying(int n) { char b[n]; use(b); return b; } // warn: return-local-addr
char *digits(unsigned n) {
    char b[12], *p = b + 12;
    do *--p = '0' + n % 10; while (n /= 10);
    return p; // warn: return-local-addr
}
char *sometimes(int n) {
    char b[8], *p = b;
    if (n > 8) p = malloc(n);
    use(p);
    return p; // warn: return-local-addr
}
int after_block(void) {
    int *p;
    { int a = 1; p = &a; }
    return *p; // warn: dangling-pointer
}
void after_arm(int c, char *p) {
    if (c) { char b[8]; use(b); p = b; }
    use(p); // warn: dangling-pointer
}
void literal_in_arm(int c, int *p) {
    if (c) { p = (int[]){1, 2}; }
    use(p); // warn: dangling-pointer
}
void left_in_global(void) { int a = 1; global = &a; } // warn: dangling-pointer
void left_for_caller(int **out) { int a = 1; *out = &a; } // warn: dangling-pointer

char *lasting(void) { static char b[8]; return b; }
char *tested(int n) {
    char b[8], *p = b;
    if (n > 8) p = malloc(n);
    use(p);
    return p == b ? 0 : p;
}
void withdrawn(void) { int a = 1; global = &a; use(0); global = 0; }
void reassigned(int *q) {
    int *p;
    { int a = 1; p = &a; use(p); }
    p = q;
    use(p);
}
void only_while_alive(int c, char *p) {
    if (c) { char b[8]; p = b; use(p); }
    if (!c) use(p);
}
