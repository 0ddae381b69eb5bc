// Where an expression takes several lines, the report names the one that GCC names.
#include <string.h>

#define KEEP(first, second) (sink = (first), sink = (second))

struct pair { int first, second; };

volatile int greatest = 0x7fffffff, zero, sink;
char *volatile nothing;
void *volatile address;
_Alignas(8) char buffer[16];

__attribute__((returns_nonnull)) static char *same(char *text) {
    return
        text; // report: null pointer returned
}

int main(void) {
    KEEP(1, // report: signed integer overflow
         greatest + 1);

    void *copy =
        memcpy(buffer, nothing, zero); // report: argument 2
    int zeros =
        __builtin_clz(zero); // report: passing zero to clz
    address = same(nothing);

    int rows[1] // report: variable length array bound
            [zero];

    struct pair *pair = (struct pair *)(buffer + 1 + zero);
    address = & // report: member access within misaligned address
        pair->second;
}
