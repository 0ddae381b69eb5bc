# Constructors run by priority, then in the order of the files and of their definitions; destructors the other way.
cat >first.c <<'END'
#include <stdio.h>
#define SAYS(name) static void name(void) { printf(#name " "); }
static void c(void), b(void), z(void);
void (*early_use[])(void) = {c, z, b};
SAYS(a)
__attribute__((constructor)) SAYS(b)
__attribute__((constructor)) SAYS(c)
static void a(void) __attribute__((constructor));
void again(void) __attribute__((alias("c")));
__attribute__((destructor)) SAYS(y)
__attribute__((destructor)) SAYS(z)
static void urgent(void) __attribute__((constructor(101)));
__attribute__((constructor(200))) SAYS(soon)
__attribute__((constructor)) SAYS(urgent)
__attribute__((destructor(101))) SAYS(last)
int main(void) { printf("main "); }
END
cat >second.c <<'END'
#include <stdio.h>
__attribute__((constructor)) static void d(void) { printf("d "); }
__attribute__((constructor(150))) static void between(void) { printf("between "); }
__attribute__((destructor)) static void x(void) { printf("x "); }
END
for flags in -O0 -O2 "-O2 -flto"; do
    weft $flags first.c second.c -o ordered
    ./ordered >said
    has "urgent between soon a b c d main x z y last" said
done
