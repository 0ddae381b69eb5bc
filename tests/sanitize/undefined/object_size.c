// levels: -O2
#include <stdlib.h>

struct header { int kind; int length; long extra; };
int table[8];
volatile int one = 1;
volatile long sink;

static int last_of(const int *items, int count) {
    return items[count - 1]; // report: load of address
}

int main(void) {
    int *items = calloc(4, 4);
    sink = items[3 * one];
    sink = items[4 * one]; // report: with insufficient space for an object of type 'int'
    sink = last_of(table, 9 * one);

    struct header *header = malloc(8);
    header->length = one;
    header->extra = 0; // report: store to address
    sink = header->length;
    free(header);
    free(items);
}
