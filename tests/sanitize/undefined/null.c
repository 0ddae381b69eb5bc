#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

struct node { struct node *next; int value; char name[8]; };
void *volatile nothing;
volatile long sink;
static sigjmp_buf resume;

static void on_fault(int signal) { siglongjmp(resume, signal); }

static int read_then_test(struct node *node) {
    int value = node->value; // report: member access within null pointer of type 'struct node'
    return node ? value : -1;
}

static int repeat(const int *item, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += *item; // report: load of null pointer of type 'const int'
    return sum;
}

static void addresses(struct node *node) {
    sink = (long)&node->value; // report: member access within null pointer
    sink = (long)node->name; // report: member access within null pointer
    sink = (long)&*node + (long)&node[0] + (long)&((struct node *)0)->value;
}

#define FAULTS(statement) if (!sigsetjmp(resume, 1)) { statement; return 1; }

int main(void) {
    signal(SIGSEGV, on_fault);
    addresses(nothing);
    sink = repeat(nothing, 0);
    FAULTS(sink = read_then_test(nothing))
    FAULTS(sink = repeat(nothing, 3))
    FAULTS(*(char *)nothing = 1) // report: store to null pointer of type 'char'
    FAULTS(sink = ((long *)nothing)[sink & 0]) // report: load of null pointer of type 'long int'
    FAULTS(int *plain = NULL; sink = *plain) // report: load of null pointer of type 'int'
}
