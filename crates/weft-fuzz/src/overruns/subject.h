#include <stdlib.h>
#include <string.h>

struct Subject {
    long seed;
    long (*right)(void);
    long (*wrong)(void);
    long (*either)(void);
    /* Of the report. */
    const char *kind;
    int line;
};

extern const struct Subject subjects[];
/* Whether `either` is to go wrong. */
extern int chosen;
/* Zero. */
extern int never;

/* Gives its argument. */
long hide(long);
void touch(const void *);

#define INLINE static inline __attribute__((always_inline))
