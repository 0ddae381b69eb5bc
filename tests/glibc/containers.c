/* Lists, obstacks, sets, and memory on the stack. */
#include <alloca.h>
#include <argz.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <thread_db.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
#include <obstack.h>

#include "check.h"

static struct node {
    LIST_ENTRY(node) list;
    SLIST_ENTRY(node) slist;
    STAILQ_ENTRY(node) stailq;
    SIMPLEQ_ENTRY(node) simpleq;
    TAILQ_ENTRY(node) tailq;
    CIRCLEQ_ENTRY(node) circleq;
} nodes[6];
static struct node *each;

#define NODE(expression) show(#expression, (expression) ? (struct node *)(expression) - nodes : -1)

static void lists(void) {
    LIST_HEAD(, node) head = LIST_HEAD_INITIALIZER(head);
    LIST_INSERT_HEAD(&head, &nodes[0], list);
    LIST_INSERT_AFTER(&nodes[0], &nodes[1], list);
    LIST_INSERT_BEFORE(&nodes[0], &nodes[2], list);
    LIST_REMOVE(&nodes[0], list);
    LIST_FOREACH(each, &head, list) NODE(each);
    NODE(LIST_NEXT(LIST_FIRST(&head), list));
    LIST_INIT(&head);
    SHOW(LIST_EMPTY(&head));

    SLIST_HEAD(, node) single = SLIST_HEAD_INITIALIZER(single);
    for (int i = 0; i < 4; i++) SLIST_INSERT_HEAD(&single, &nodes[i], slist);
    SLIST_INSERT_AFTER(&nodes[2], &nodes[4], slist);
    SLIST_REMOVE_HEAD(&single, slist);
    SLIST_REMOVE(&single, &nodes[1], node, slist);
    SLIST_FOREACH(each, &single, slist) NODE(each);
    NODE(SLIST_NEXT(SLIST_FIRST(&single), slist));
    SLIST_INIT(&single);
    SHOW(SLIST_EMPTY(&single));
}

static void queues(void) {
    STAILQ_HEAD(, node) first = STAILQ_HEAD_INITIALIZER(first), second;
    STAILQ_INIT(&second);
    STAILQ_INSERT_TAIL(&first, &nodes[0], stailq);
    STAILQ_INSERT_HEAD(&first, &nodes[1], stailq);
    STAILQ_INSERT_AFTER(&first, &nodes[0], &nodes[2], stailq);
    STAILQ_INSERT_TAIL(&second, &nodes[3], stailq);
    STAILQ_CONCAT(&first, &second);
    STAILQ_REMOVE_HEAD(&first, stailq);
    STAILQ_REMOVE(&first, &nodes[2], node, stailq);
    STAILQ_FOREACH(each, &first, stailq) NODE(each);
    NODE(STAILQ_NEXT(STAILQ_FIRST(&first), stailq));
    SHOW(STAILQ_EMPTY(&second));

    SIMPLEQ_HEAD(, node) simple = SIMPLEQ_HEAD_INITIALIZER(simple);
    for (int i = 0; i < 3; i++) SIMPLEQ_INSERT_TAIL(&simple, &nodes[i], simpleq);
    SIMPLEQ_INSERT_HEAD(&simple, &nodes[3], simpleq);
    SIMPLEQ_INSERT_AFTER(&simple, &nodes[2], &nodes[4], simpleq);
    SIMPLEQ_REMOVE_HEAD(&simple, simpleq);
    SIMPLEQ_REMOVE(&simple, &nodes[4], node, simpleq);
    SIMPLEQ_FOREACH(each, &simple, simpleq) NODE(each);
    NODE(SIMPLEQ_NEXT(SIMPLEQ_FIRST(&simple), simpleq));
    SIMPLEQ_INIT(&simple);
    SHOW(SIMPLEQ_EMPTY(&simple));
}

/* The macros that go backwards read an entry as if it were a head. */
static void tail_queues(void) {
    TAILQ_HEAD(tail_head, node) first = TAILQ_HEAD_INITIALIZER(first), second;
    TAILQ_INIT(&second);
    TAILQ_INSERT_TAIL(&first, &nodes[0], tailq);
    TAILQ_INSERT_HEAD(&first, &nodes[1], tailq);
    TAILQ_INSERT_AFTER(&first, &nodes[0], &nodes[2], tailq);
    TAILQ_INSERT_BEFORE(&nodes[0], &nodes[3], tailq);
    TAILQ_INSERT_TAIL(&second, &nodes[4], tailq);
    TAILQ_CONCAT(&first, &second, tailq);
    TAILQ_REMOVE(&first, &nodes[0], tailq);
    NODE(TAILQ_PREV(TAILQ_LAST(&first, tail_head), tail_head, tailq));
    NODE(TAILQ_NEXT(TAILQ_FIRST(&first), tailq));
    TAILQ_FOREACH(each, &first, tailq) NODE(each);
    TAILQ_FOREACH_REVERSE(each, &first, tail_head, tailq) NODE(each);
    SHOW(TAILQ_EMPTY(&second));
}

static void circular_queues(void) {
    static CIRCLEQ_HEAD(, node) ring = CIRCLEQ_HEAD_INITIALIZER(ring);
    CIRCLEQ_INSERT_HEAD(&ring, &nodes[0], circleq);
    CIRCLEQ_INSERT_TAIL(&ring, &nodes[1], circleq);
    CIRCLEQ_INSERT_AFTER(&ring, &nodes[1], &nodes[2], circleq);
    CIRCLEQ_INSERT_BEFORE(&ring, &nodes[0], &nodes[3], circleq);
    CIRCLEQ_REMOVE(&ring, &nodes[1], circleq);
    CIRCLEQ_FOREACH(each, &ring, circleq) NODE(each);
    CIRCLEQ_FOREACH_REVERSE(each, &ring, circleq) NODE(each);
    NODE(CIRCLEQ_NEXT(CIRCLEQ_FIRST(&ring), circleq));
    NODE(CIRCLEQ_PREV(CIRCLEQ_LAST(&ring), circleq));
    NODE(CIRCLEQ_LOOP_NEXT(&ring, (nodes + 2), circleq));
    NODE(CIRCLEQ_LOOP_PREV(&ring, (nodes + 3), circleq));
    CIRCLEQ_INIT(&ring);
    SHOW(CIRCLEQ_EMPTY(&ring));
}

static void *counted_malloc(void *count, long size) { return ++*(int *)count, malloc(size); }
static void counted_free(void *count, void *chunk) { --*(int *)count, free(chunk); }

static void fill_obstack(struct obstack *stack) {
    SHOW(obstack_empty_p(stack)); SHOW(obstack_chunk_size(stack)); SHOW(obstack_alignment_mask(stack));
    char *first = obstack_copy0(stack, "first", 3);
    for (int i = 0; i < 300; i++) obstack_grow(stack, "grow", 4);
    obstack_1grow(stack, '!');
    obstack_grow0(stack, "end", hidden(3));
    SHOW(obstack_object_size(stack)); SHOW((char *)obstack_next_free(stack) - (char *)obstack_base(stack));
    SHOW(strlen(obstack_finish(stack)));

    obstack_ptr_grow(stack, first);
    obstack_make_room(stack, 64);
    obstack_ptr_grow_fast(stack, first + 1);
    obstack_int_grow(stack, 5);
    obstack_int_grow_fast(stack, 6);
    obstack_1grow_fast(stack, 7);
    obstack_blank_fast(stack, 3);
    obstack_blank(stack, hidden(4));
    struct { char *texts[2]; int numbers[2]; char last; } *grown = obstack_finish(stack);
    printf("%s %s %d %d %d\n", grown->texts[0], grown->texts[1], grown->numbers[0], grown->numbers[1], grown->last);

    puts(obstack_copy(stack, "copy", 5));
    puts(strcpy(obstack_alloc(stack, 10), "allocated"));
    SHOW(obstack_room(stack)); SHOW(obstack_memory_used(stack));
    obstack_free(stack, grown);
    SHOW(obstack_room(stack));
    obstack_free(stack, NULL);
}

static void obstacks(void) {
    struct obstack stack;
    int chunks = 0;
    obstack_init(&stack); fill_obstack(&stack);
    obstack_begin(&stack, 200); fill_obstack(&stack);
    obstack_specify_allocation(&stack, 300, 8, malloc, free); fill_obstack(&stack);
    obstack_specify_allocation_with_arg(&stack, 100, 16, counted_malloc, counted_free, &chunks);
    obstack_chunkfun(&stack, counted_malloc);
    obstack_freefun(&stack, counted_free);
    SHOW(chunks); fill_obstack(&stack); SHOW(chunks);
}

static void sets(void) {
    cpu_set_t a, b, c;
    CPU_ZERO(&a); CPU_ZERO(&b);
    CPU_SET(3, &a); CPU_SET(hidden(70), &a); CPU_SET(hidden(5000), &a); CPU_SET(70, &b); CPU_SET(9, &b); CPU_SET(8, &b);
    CPU_CLR(hidden(8), &b);
    CPU_AND(&c, &a, &b); SHOW(CPU_COUNT(&c));
    CPU_OR(&c, &a, &b); SHOW(CPU_COUNT(&c));
    CPU_XOR(&c, &a, &b); SHOW(CPU_ISSET(9, &c) + 2 * CPU_ISSET(70, &c) + 4 * CPU_EQUAL(&a, &b));

    size_t size = CPU_ALLOC_SIZE(hidden(130));
    cpu_set_t *d = CPU_ALLOC(130), *e = CPU_ALLOC(hidden(130));
    CPU_ZERO_S(size, d); CPU_ZERO_S(size, e);
    CPU_SET_S(129, size, d); CPU_SET_S(1, size, d); CPU_SET_S(2, size, d); CPU_CLR_S(2, size, d);
    CPU_OR_S(size, e, e, d); SHOW(CPU_EQUAL_S(size, d, e));
    CPU_AND_S(size, e, e, d); SHOW(CPU_COUNT_S(size, e));
    CPU_XOR_S(size, e, e, d); SHOW(CPU_ISSET_S(129, size, e));
    CPU_FREE(d); CPU_FREE(e);

    td_thr_events_t events;
    td_event_fillset(&events); td_event_delset(&events, hidden(TD_CREATE));
    SHOW(td_eventismember(&events, TD_CREATE) + td_eventismember(&events, TD_DEATH));
    td_event_emptyset(&events); SHOW(td_eventisempty(&events));
    td_event_addset(&events, TD_DEATH); SHOW(td_eventisempty(&events));
}

static int compare(const void *key, const void *element) { return *(const int *)key - *(const int *)element; }

static void searching_and_copying(void) {
    static const int primes[] = {2, 3, 5, 7, 11};
    for (int key = 0; key < 13; key++) {
        const int *found = bsearch(&key, primes, 5, sizeof key, compare);
        SHOW(found ? found - primes : -1);
    }
    char words[] = "one\0two\0three";
    for (char *word = NULL; (word = argz_next(words, sizeof words, word));) puts(word);

    char *copies[3];
    for (int i = 0; i < 3; i++) copies[i] = i ? strndupa(words + 8, hidden(i)) : strdupa(words);
    char *room = strcpy(alloca(hidden(8)), "room");
    printf("%s %s %s %s\n", copies[0], copies[1], copies[2], room);
}

int main(void) {
    lists();
    queues();
    tail_queues();
    circular_queues();
    obstacks();
    sets();
    searching_and_copying();
}
