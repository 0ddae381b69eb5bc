// A global register variable is one object for all the functions of its unit, and no other value takes its register.
#include <stdlib.h>

#define CHECK(holds) ((holds) ? (void)0 : abort())
#define APART __attribute__((noinline))

// It comes before the declarations, and has more live values than there are other registers.
APART static long crowded(long (*next)(long)) {
    long a = next(1), b = next(2), c = next(3), d = next(4), e = next(5), f = next(6), g = next(7);
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;
}

struct halves {
    short low;
    unsigned flag : 1;
    int high;
};

register const unsigned char *pc __asm__("r15");
register const unsigned char *pc __asm__("%r15");
register long *top __asm__("r14");
register int counter __asm__("ebx");
register struct halves parts __asm__("r13");
register signed char small __asm__("r12");
register char *stack __asm__("rsp");

APART static long counting(long x) { return x + counter++; }
APART static int peek(void) { return counter; }
APART static void poke(int value) { counter = value; }
APART static void poke_last(int value) { poke(value); }
APART static int sum_down(int n) { return n == 0 ? 0 : (counter++, sum_down(n - 1)) + counter; }

static void check_calls(void) {
    counter = 0;
    CHECK(crowded(counting) == 252 && counter == 7);

    int before = peek();
    counter = 20;
    int between = peek();
    poke_last(30);
    CHECK(before == 7 && between == 20 && peek() == 30);

    int total = 0;
    for (int i = 0; i < 100; i++) {
        total += peek();
        counter++;
    }
    CHECK(total == 7950);

    counter = 0;
    sum_down(5);
    CHECK(counter == 5);
}

enum { PUSH, ADD, SWAP, STOP };

static void push(void) { *++top = pc[1], pc += 2; }
static void add(void) { top[-1] += top[0], top--, pc++; }
static void swap(void) {
    long *old = top--;
    long upper = *old;
    *old = *top;
    *top++ = upper;
    pc++;
}
static void stop(void) { pc = 0; }

static void check_interpreter(void) {
    static void (*const handlers[])(void) = {push, add, swap, stop};
    static const unsigned char program[] = {PUSH, 3, PUSH, 4, PUSH, 5, ADD, SWAP, STOP};
    long cells[8];
    for (pc = program, top = cells; pc;) handlers[*pc]();
    CHECK(top == cells + 2 && cells[1] == 9 && cells[2] == 3);
}

APART static struct halves whole(void) { return parts; }

static void check_parts(void) {
    parts = (struct halves){-2, 0, 77};
    parts.flag = 1;
    parts.low--;
    CHECK(whole().low == -3 && whole().flag == 1 && parts.high == 77);

    small = 127;
    CHECK(++small == -128 && sizeof small == 1);
}

static void check_assembly(void) {
    counter = 5;
    __asm__("addl $2, %%ebx" : "+r"(counter));
    CHECK(peek() == 7);
    __asm__("leal 1(%q1), %%ebx" : "=r"(counter) : "r"(40L));
    CHECK(peek() == 41);
    __asm__("negl %%ebx" : "=r"(counter) : "0"(9));
    CHECK(peek() == -9);

    int copy;
    __asm__("movl %1, %0" : "=r"(copy) : "r"(counter), "r"((poke(3), 0)));
    CHECK(counter == 3);
    __asm__ volatile("" : "+r"(stack));
}

static void *buffer[5];
APART static void leave(void) { counter = 12, __builtin_longjmp(buffer, 1); }

APART static void check_jump(void) {
    counter = 11;
    if (__builtin_setjmp(buffer) == 0) leave();
}

APART static char *deeper(void) { return stack; }

int main(void) {
    check_calls();
    check_interpreter();
    check_parts();
    check_assembly();
    check_jump();
    CHECK(counter == 12);
    CHECK(deeper() < stack && stack - deeper() < 256);

    // A return would hand the caller other registers than it left.
    exit(0);
}
