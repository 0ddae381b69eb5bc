// flags: -Wall
// warnings
#include <stdio.h>
#include <stdlib.h>

struct node { struct node *next; int references; char *name; };
void use(void *), fatal(void);

void twice(char *p) {
    free(p);
    free(p); // warn: use-after-free
}
int through_another(struct node *n) {
    struct node *same = n;
    free(n);
    return same->references; // warn: use-after-free
}
void wrong_order(struct node *n) {
    free(n);
    free(n->name); // warn: use-after-free
}
void list(struct node *n) {
    for (; n; n = n->next) // warn: use-after-free
        free(n);
}
void guarded_use(char *p, int c) {
    free(p);
    if (c) use(p); // warn: use-after-free
}
void guarded_free(char *p, int c) {
    if (c) free(p);
    use(p); // warn: use-after-free
}
void closed(FILE *f) {
    fclose(f);
    fputs("x", f); // warn: use-after-free
}
char *resized(char *p) {
    char *q = realloc(p, 100);
    if (q) p[0] = 1; // warn: use-after-free
    return q;
}

void right_list(struct node *n) {
    for (struct node *next; n; n = next) {
        next = n->next;
        free(n);
    }
}
void replaced(char *p) { free(p); p = malloc(1); use(p); }
void exclusive(char *p, int c) { if (c) free(p); use(0); if (!c) use(p); }
void never_returns(char *p, int c) { if (c) { free(p); fatal(); } use(p); }
void counted(struct node *n) { if (--n->references == 0) free(n); use(n); }
int compared(char *p, char *q) { free(p); return p == q; }
char *failed(char *p) {
    char *q = realloc(p, 100);
    if (!q) free(p);
    return q;
}
void failed_and_never_returns(char *p) {
    char *q = realloc(p, 100);
    if (!q) { free(p); exit(1); }
    for (;;) use(q);
}
