// A call builds its result apart from a variable that it can reach, that is misaligned, or that outlives a `longjmp`.
#include <setjmp.h>
#include <stdint.h>

#define OPAQUE __attribute__((noipa))

struct Row { long cells[32]; };
struct Holder { int tag; struct Row row; };

OPAQUE struct Row swapped(const struct Row *old) {
    struct Row row = {{1, 2}};
    if (old) {
        row.cells[0] = old->cells[1];
        row.cells[1] = old->cells[0];
    }
    return row;
}

OPAQUE struct Row scribbling(struct Row *target) {
    struct Row row = {{1, 2}};
    target->cells[0] = 9;
    return row;
}

OPAQUE int declared_again(int choice) {
    struct Row *old = 0;
again:;
    struct Holder holder = {0, choice ? swapped(old) : swapped(0)};
    if (!old) {
        old = &holder.row;
        goto again;
    }
    return holder.row.cells[0] == 2 && holder.row.cells[1] == 1;
}

OPAQUE int literal_in_step(void) {
    struct Holder *holder = 0;
    for (int i = 0;; holder = &(struct Holder){0, swapped(holder ? &holder->row : 0)})
        if (i++ == 2) return holder->row.cells[0] == 2 && holder->row.cells[1] == 1;
}

OPAQUE int in_own_initializer(void) {
    struct Row row = scribbling(&row);
    return row.cells[0] == 1;
}

// To the calling convention, the result is a first argument. These callees do with it what GCC's may.
static jmp_buf back;
OPAQUE void *write_and_leave(struct Row *result) {
    result->cells[0] = 9;
    longjmp(back, 1);
}
OPAQUE void *tell_alignment(char *result) {
    *result = (uintptr_t)result % 16;
    return result;
}

OPAQUE int left_half_built(void) {
    struct Row (*volatile callee)(void) = (struct Row (*)(void))write_and_leave;
    struct Row row = swapped(0), seen;
    if (!setjmp(back)) row = callee();
    seen = row;
    return seen.cells[0] == 1;
}

OPAQUE int in_packed_member(void) {
    struct Aligned { _Alignas(16) char misalignment; char rest[40]; };
    struct Aligned (*volatile callee)(void) = (struct Aligned (*)(void))tell_alignment;
    _Alignas(16) struct __attribute__((packed)) { char before; struct Aligned inner; } packed = {0, callee()};
    return packed.inner.misalignment == 0;
}

int main(void) {
    if (!declared_again(1)) return 1;
    if (!literal_in_step()) return 2;
    if (!in_own_initializer()) return 3;
    if (!left_half_built()) return 4;
    return in_packed_member() ? 0 : 5;
}
