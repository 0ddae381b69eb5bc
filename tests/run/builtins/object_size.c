#include <assert.h>
#include <stdlib.h>

struct record { char name[10]; int id; char tail[2]; };
static char table[40];

#ifdef __OPTIMIZE__
#define SIZE_IS(pointer, kind, size) assert(__builtin_object_size(pointer, kind) == (size_t)(size))
#else
#define SIZE_IS(pointer, kind, size) \
    assert(kind & 2 ? __builtin_object_size(pointer, kind) <= (size) : __builtin_object_size(pointer, kind) >= (size))
#endif

__attribute__((noipa)) static void behind_pointer(struct record *r) {
    SIZE_IS(r->name, 0, -1);
    SIZE_IS(r->name + 3, 1, 7);
    SIZE_IS(r->tail, 1, -1);
    SIZE_IS(r, 2, 0);
}

int main(int argc, char **argv) {
    struct record r;
    char *heap = malloc(100), *either = argc > 1 ? table + 10 : heap;
    SIZE_IS(&r.name[2], 0, 18);
    SIZE_IS(&r.name[2], 1, 8);
    SIZE_IS(r.name, 3, 10);
    SIZE_IS(heap + 1, 0, 99);
    SIZE_IS(either, 0, 100);
    SIZE_IS(either, 2, 30);
    SIZE_IS(table + 40, 0, 0);
    assert(__builtin_object_size(table + 30 - argc, 0) >= 11);
    struct record *cut_short = malloc(6);
    SIZE_IS(cut_short->name, 3, 6);
    free(cut_short);
    behind_pointer(&r);
    free(heap);
}
