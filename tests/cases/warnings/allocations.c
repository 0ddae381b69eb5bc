// What is released must have been allocated, by the matching function and with a size that can exist.
// flags: -Wall
// warnings
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void use(void *);
void release(int, void *);
__attribute__((malloc(release, 2))) void *acquire(void);
__attribute__((alloc_size(1))) char *take(int);

void local(void) { char b[8]; use(b); free(b); } // warn: free-nonheap-object
void literal(void) { char *p = "text"; free(p); } // warn: free-nonheap-object
void moved(void) { char *p = malloc(8); use(p++); free(p); } // warn: free-nonheap-object
void sometimes(int n) {
    char b[8], *p = b;
    if (n > 8) p = malloc(n);
    use(p);
    free(p); // warn: free-nonheap-object
}
void stream(void) { free(fopen("a", "r")); } // warn: mismatched-dealloc
void command(void) { fclose(popen("a", "r")); } // warn: mismatched-dealloc
void own(void) { release(1, strdup("a")); } // warn: mismatched-dealloc
void *negative(int n) { return n < 0 ? malloc(n) : 0; } // warn: alloc-size-larger-than
void *product(void) { return calloc(1UL << 40, 1UL << 40); } // warn: alloc-size-larger-than
void beyond(void) { char *p = take(4); p[4] = 0; } // warn: array-bounds
int next_to(int x) { return (&x)[1]; } // warn: array-bounds
int unwritten(void) { int *p = malloc(8); p[1] = 0; return p[0]; } // warn: uninitialized

void tested(int n) {
    char b[8], *p = b;
    if (n > 8) p = malloc(n);
    use(p);
    if (p != b) free(p);
}
void header(char *p) { free(p - 16); }
void matching(void) { release(1, acquire()); free(realloc(strdup("a"), 9)); }
void *any(int n) { return malloc(n); }
int written(void) { int *p = malloc(8); use(p); return p[0]; }
