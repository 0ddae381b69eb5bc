// flags: -fsanitize=bounds-strict
#include <stdlib.h>

struct short_tail { int count; int items[1]; };
struct open_tail { int count; int items[]; };
volatile int one = 1;

int main(void) {
    void *memory = calloc(one, 64);
    ((struct short_tail *)memory)->items[one] = 1; // report: index 1 out of bounds for type 'int [1]'
    ((struct open_tail *)memory)->items[one] = 1;
    free(memory);
}
