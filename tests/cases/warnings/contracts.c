// What attributes and parameters ask of a call.
// flags: -Wall
// warnings
#include <string.h>
#include <unistd.h>

struct pair { long first, second, third; };
struct header { __attribute__((nonstring)) char tag[4]; int size; };
__attribute__((nonnull(1))) int need(void *, void *);
__attribute__((access(write_only, 1, 2))) void fill(int *, int);
void four(int a[4]);
void read_four(const int a[4]);
void some(int a[static 1]);
void exchange(int *restrict, int *restrict);
void compare(const int *restrict, const int *restrict);
void show(const struct pair *), update(struct pair *);

int literal(void) { return need(0, 0); } // warn: nonnull
int tested(void *p) { return p ? 0 : need(p, p); } // warn: nonnull
int chosen(void *p, int c) { return need(c ? p : 0, p); } // warn: nonnull
void at_least_one(void) { some(0); } // warn: nonnull
__attribute__((nonnull)) int needless(char *p) { return p ? *p : 0; } // warn: nonnull-compare
void too_many(void) { int b[2]; fill(b, 3); } // warn: stringop-overflow
void too_short(void) { int b[2] = {0}; four(b); } // warn: stringop-overflow
void too_short_to_read(void) { int b[2] = {0}; read_four(b); } // warn: stringop-overread
void library(void) { char name[8]; gethostname(name, 20); } // warn: stringop-overflow
void same(int *p) { exchange(p, p); } // warn: restrict
void unset(void) { struct pair p; show(&p); } // warn: maybe-uninitialized
void copied(struct pair *out) { struct pair p; *out = p; } // warn: uninitialized

int second_may_be_null(void *p) { return need(p, 0); }
__attribute__((nonnull)) int advanced(char **p, char *q) { q = *p; return q != 0; }
void enough(void) { int b[4]; fill(b, 4); four(b); four(0); }
void only_read(int *p) { compare(p, p); exchange(p, p + 1); }
void no_string(struct header *h) { strncpy(h->tag, "RIFF", 4); }
void set(void) { struct pair p; update(&p); show(&p); }
