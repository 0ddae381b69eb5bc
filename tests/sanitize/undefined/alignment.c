struct pair { long first; int second; unsigned flag : 1; };
struct __attribute__((packed)) tight { char tag; int value; };
typedef int loose __attribute__((aligned(1)));

_Alignas(16) char buffer[256];
volatile int one = 1;
volatile long sink;

static long first_of(struct pair pair) { return pair.first; }

// Each line has its report, although the pointer is the same.
static void members(struct pair *pair) {
    sink = pair->first; // report: member access within misaligned address
    pair->second = 2; // report: for type 'struct pair', which requires 8 byte alignment
    if (one)
        pair->flag ^= 1; // report: member access within misaligned
    sink = (long)&pair->second; // report: member access within misaligned
    sink = first_of(*pair); // report: load of misaligned address
    *pair = (struct pair){0}; // report: store to misaligned address
}

static int sum(const int *items, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += items[i]; // report: load of misaligned address
    while (count--)
        total += *items++; // report: for type 'const int', which requires 4 byte alignment
    return total + items[-1]; // report: load of misaligned address
}

int main(void) {
    members((struct pair *)buffer);
    sum((int *)buffer, 20);
    members((struct pair *)(buffer + 4 * one));
    sum((int *)(buffer + one), 20);
    *(short *)(buffer + 1) = 3; // report: store to misaligned address

    struct tight *tight = (struct tight *)(buffer + 2 * one);
    sink = tight->value + *(loose *)(buffer + one) + (long)&*(int *)(buffer + one);
}
