// A nested function jumps to a label that `__label__` has declared in a function around it.
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

static __attribute__((noipa)) int use_stack(void) {
    volatile char room[512];
    for (int i = 0; i < 512; i++)
        room[i] = -1;
    return room[0] + 1;
}

static int search(int wanted) {
    __label__ found, missing;
    int steps = 0;
    int uncaptured = 1;
    void visit(int depth) {
        void give_up(void) { goto missing; }
        if (steps++ == wanted)
            goto found;
        if (depth == 0)
            give_up();
        visit(depth - 1);
        abort();
    }
    uncaptured = 2;
    visit(5);
    abort();
found:
    return steps * uncaptured;
missing:
    return -steps;
}

static int keeps_array(int n) {
    __label__ out;
    char text[n];
    void leave(void) { goto out; }
    memset(text, 7, n);
    leave();
    text[0] = 0;
out:
    return use_stack() + text[0] + text[n - 1];
}

static int in_expression(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        total += use_stack() + i + ({
            __label__ skip;
            int value = 100;
            void test(void) { if (i & 1) goto skip; }
            test();
            value = 1000;
        skip:
            value;
        });
    }
    return total;
}

static int entered_midway(int n) {
    switch (n) {
        __label__ out;
        void leave(void) { goto out; }
    case 1:
        leave();
        return 0;
    out:
        return 5;
    }
    return -1;
}

static int label_address(int n) {
    __label__ first, second;
    void *choose(void) { return n ? &&first : &&second; }
    goto *choose();
first:
    return 1;
second:
    return 2;
}

int main(void) {
    CHECK(search(3) == 8 && search(9) == -6);
    CHECK(keeps_array(100) == 14);
    CHECK(in_expression(4) == 2206);
    CHECK(entered_midway(1) == 5);
    CHECK(label_address(1) == 1 && label_address(0) == 2);
}
