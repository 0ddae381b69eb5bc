// Where an expression spans lines, each report names the line that GCC's does.
struct item { int count; };
_Alignas(8) char buffer[16];
volatile int most = 0x7fffffff;
volatile int sink;

#define TWICE(number) ((number) + (number))

static int take(int first, int second) { return first ^ second; }

int main(void) {
    int big = most;
    struct item *item = (struct item *)(buffer + (big & 1));
    int assigned;
    assigned = // report: overflow
        big
        + 1;
    int initialized = // report: overflow
        big
        + 2;
    sink =
        big
        + 3; // report: overflow
    sink = take(assigned, // report: overflow
                big * 2);
    assigned = // report: misaligned
        item->count;
    item
        ->count
        = 1; // report: misaligned
    sink = 1 ^
        item->count; // report: misaligned
    sink = TWICE( // report: overflow
        big);
    assigned =
        big
        << 4; // report: left shift
    return take(assigned, initialized) & 0;
}
