/* Each function makes one bad access. Its line says what the report must hold, after the function's name. */
#include <alloca.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#define APART __attribute__((noinline, noipa))

APART static long hide(long number) { return number; }
APART static void *opaque(void *pointer) { return pointer; }
static void *heap(size_t size) { return opaque(calloc(1, size)); }

struct node { struct node *next; long key; int count; short kind; char flag; };
struct wide { long words[5]; };
struct huge { long words[40]; };
struct bits { int whole; unsigned low : 3, high : 9; };
struct __attribute__((packed)) tight { char tag; int value; };

int table[10];
static char letters[5];
static const int same[4] = {7, 7, 7, 7};
static int zeros[6];
long sink;

APART int heap_read(void) {
    int *p = heap(10 * sizeof *p);
    return p[hide(10)]; // report: heap_read | heap-buffer-overflow | READ of size 4
}

APART int heap_last_granule(void) {
    char *p = heap(13);
    p[12] = 1;
    p[13] = 2; // report: heap_last_granule | heap-buffer-overflow | WRITE of size 1
    return 0;
}

APART int heap_below(void) {
    short *p = heap(16);
    return p[-1]; // report: heap_below | heap-buffer-overflow | READ of size 2
}

APART int neighbouring_members(void) {
    struct node *n = heap(22);
    n->next = n;
    n->key = 1;
    n->count = 2;
    n->flag = 3; // report: neighbouring_members | heap-buffer-overflow | WRITE of size 1
    return n->count;
}

APART int checked_before_free(void) {
    struct node *n = heap(sizeof *n);
    sink = n->key;
    free(n);
    return n->key; // report: checked_before_free | heap-use-after-free | READ of size 8
}

APART int filling_loop(void) {
    int *p = heap(100 * sizeof *p);
    for (int i = 0, n = hide(101); i < n; i++)
        p[i] = 0; // report: filling_loop | heap-buffer-overflow | WRITE of size 4
    return 0;
}

APART int summing_loop(void) {
    short *p = heap(99 * sizeof *p);
    int sum = 0;
    for (int i = 0; i < 128; i++)
        sum += p[i]; // report: summing_loop | heap-buffer-overflow | READ of size 2
    return sum;
}

APART int accumulator(void) {
    long *total = heap(8), n = hide(5);
    free(total);
    for (long i = 0; i < n; i++)
        *total += i; // report: accumulator | heap-use-after-free | READ of size 8
    return 0;
}

APART int stack_read(void) {
    int first[4] = {0}, second[9] = {0};
    opaque(first);
    return second[hide(9)]; // report: stack_read | stack-buffer-overflow | 'second' (line [0-9]*) <== .* overflows
}

APART int stack_below(void) {
    long only[3] = {0};
    return only[hide(-1)]; // report: stack_below | stack-buffer-underflow | 'only' (line [0-9]*) <== .* underflows
}

APART static int take(struct wide copy, int at) {
    return copy.words[at]; // report: parameter | stack-buffer-overflow | 'copy' (line [0-9]*) <==
}
APART int parameter(void) { return take((struct wide){{1}}, 5); }

APART int compound_literal(void) {
    int *p = opaque((int[]){1, 2, 3});
    return p[3]; // report: compound_literal | stack-buffer-overflow | READ of size 4
}

APART int after_block(void) {
    int *p;
    {
        int inner = hide(1);
        p = &inner;
    }
    return *p; // report: after_block | stack-use-after-scope | 'inner' (line [0-9]*) <==
}

APART int after_break(void) {
    char *p;
    for (;;) {
        char large[2000];
        p = opaque(large);
        if (p)
            break;
    }
    p[1999] = 1; // report: after_break | stack-use-after-scope | 'large' (line [0-9]*) <==
    return 0;
}

APART int after_goto(void) {
    long *p;
    {
        long inner = 1;
        p = opaque(&inner);
        if (p)
            goto out;
        hide(0);
    }
out:
    return *p; // report: after_goto | stack-use-after-scope | READ of size 8
}

APART static int *leak_local(void) {
    int local = 1;
    return opaque(&local);
}
APART int after_return(void) {
    return *leak_local(); // report: after_return | stack-use-after-return | 'local' (line [0-9]*) <==
}

APART int variable_length(void) {
    char text[hide(10)];
    text[hide(10)] = 1; // report: variable_length | dynamic-stack-buffer-overflow | WRITE of size 1
    return *(char *)opaque(text);
}

APART int from_alloca(void) {
    int *p = opaque(alloca(hide(64)));
    return p[-1]; // report: from_alloca | dynamic-stack-buffer-overflow | READ of size 4
}

APART int global(void) {
    table[hide(10)] = 1; // report: global | global-buffer-overflow | variable 'table' defined in '.*address-faults.c:22:5'
    return 0;
}

APART int static_global(void) {
    opaque(letters);
    return letters[hide(5)]; // report: static_global | global-buffer-overflow | variable 'letters'
}

APART int static_local(void) {
    static long counts[3];
    return ++counts[hide(3)]; // report: static_local | global-buffer-overflow | variable 'counts'
}

APART int constant_table(void) {
    return same[hide(4)]; // report: constant_table | global-buffer-overflow | variable 'same'
}

APART int unwritten_table(void) {
    return zeros[hide(6)]; // report: unwritten_table | global-buffer-overflow | variable 'zeros'
}

APART int string_literal(void) {
    return "hello"[hide(6)]; // report: string_literal | global-buffer-overflow | is ascii string 'hello'
}

APART int aggregate(void) {
    struct wide *to = heap(sizeof *to), *from = heap(sizeof *from);
    free(from);
    *to = *from; // report: aggregate | heap-use-after-free | READ of size 40
    return 0;
}

APART int aggregate_end(void) {
    struct huge *to = heap(sizeof *to - 1), *from = heap(sizeof *from);
    *to = *from; // report: aggregate_end | AddressSanitizer | WRITE of size 320
    return 0;
}

APART int by_value(void) {
    struct wide *p = heap(sizeof *p);
    free(p);
    return take(*p, 0); // report: by_value | heap-use-after-free | READ of size 40
}

APART int bit_field(void) {
    struct bits *p = heap(4);
    p->high = 5; // report: bit_field | heap-buffer-overflow | WRITE of size
    return 0;
}

APART int packed_member(void) {
    struct tight *p = (struct tight *)((char *)heap(16) + 12);
    return p->value; // report: packed_member | AddressSanitizer | READ of size 4
}

APART int unaligned_copy(void) {
    long word;
    memcpy(&word, (char *)heap(16) + 9, sizeof word); // report: unaligned_copy | AddressSanitizer | READ of size 8
    return word;
}

APART int short_fill(void) {
    char text[20];
    memset(text, 0, 21); // report: short_fill | stack-buffer-overflow | WRITE of size 21
    return *(char *)opaque(text);
}

APART int string_copy(void) {
    char *p = heap(20);
    strcpy(p, "twenty bytes of text"); // report: string_copy | heap-buffer-overflow | WRITE of size 21
    return 0;
}

APART int overlap(void) {
    char text[12] = "overlapping";
    memcpy(text, text + 2, 7); // report: overlap | memcpy-param-overlap | 'text'
    return text[1];
}

APART int atomic(void) {
    atomic_int *p = heap(8);
    return atomic_fetch_add(p + 2, 1); // report: atomic | heap-buffer-overflow | WRITE of size 4
}

APART int wide_integer(void) {
    __int128 *p = heap(24);
    sink = p[1] >> hide(64); // report: wide_integer | heap-buffer-overflow | READ of size 16
    return 0;
}

APART int long_double(void) {
    long double *p = heap(16);
    p[1] = 1; // report: long_double | heap-buffer-overflow | WRITE of size
    return 0;
}

APART int vector(void) {
    typedef int four __attribute__((vector_size(16), aligned(1)));
    four *p = (four *)((char *)heap(32) + 17);
    *p = (four){1, 2, 3, 4}; // report: vector | AddressSanitizer | WRITE of size 16
    return 0;
}

APART int poisoned_by_hand(void) {
    static char pool[64];
    ASAN_POISON_MEMORY_REGION(pool + 32, 32);
    return pool[hide(40) & 63]; // report: poisoned_by_hand | use-after-poison | READ of size 1
}

static jmp_buf back;
APART static void leave(void) { longjmp(back, 1); }
APART int after_long_jump(void) {
    int *p = heap(4);
    if (!setjmp(back))
        leave();
    return p[1]; // report: after_long_jump | heap-buffer-overflow | READ of size 4
}

APART int literal_of_lone_statement(void) {
    int *p = 0;
    if (hide(1))
        p = (int[]){1, 2, 3};
    return p[1]; // report: literal_of_lone_statement | stack-use-after-scope | READ of size 4
}

APART static struct wide make_wide(void) { return (struct wide){{1}}; }
APART int result_of_call(void) {
    return make_wide().words[hide(5)]; // report: result_of_call | stack-buffer-overflow | READ of size 8
}

APART int argument_on_later_line(void) {
    long *p = heap(8);
    return hide( // report: argument_on_later_line | heap-buffer-overflow | READ of size 8
        p[1]);
}

APART int copy_with_unread_tail(void) {
    char to[32], *from = heap(8);
    memcpy(to, from, 12); // report: copy_with_unread_tail | heap-buffer-overflow | READ of size 12
    return to[0];
}

APART int copy_to_end(void) {
    char to[4];
    return *stpcpy(to, opaque("four")); // report: copy_to_end | stack-buffer-overflow | WRITE of size 5
}

APART int fortified_source(void) {
    char to[32], *from = heap(8);
    __builtin___memcpy_chk(to, from, hide(9), 32); // report: fortified_source | heap-buffer-overflow | READ of size 9
    return to[0];
}

APART int fortified_fill(void) {
    char to[6];
    __builtin___memset_chk(to, 0, hide(7), 6); // report: fortified_fill | stack-buffer-overflow | WRITE of size 7
    return to[0];
}

APART int pointer_order(void) {
    char *one = heap(4), *other = heap(4);
    return one < other; // report: pointer_order | invalid-pointer-pair | 4-byte region
}

APART int pointer_distance(void) {
    char *one = heap(4), *other = heap(4);
    return one - other; // report: pointer_distance | invalid-pointer-pair | 4-byte region
}

int main(int count, char **arguments) {
#define RUN(name) if (!strcmp(arguments[1], #name)) sink = name();
#include "cases.h"
}
