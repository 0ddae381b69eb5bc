// A loop whose pointers are tested before it must still report each line, and only the lines that run.
struct totals { long sum; int *items; int count; };
_Alignas(16) char buffer[512];
volatile int one = 1;

__attribute__((noinline)) static void add_up(struct totals *totals, int *never_used, int count) {
    for (int i = 0; i < count; i++) {
        int *items = totals->items; // report: member access within misaligned
        int item = items[i]; // report: load of misaligned
        if (item == 12345)
            *never_used = 1;
        totals->sum = item; // report: member access within misaligned
    }
}

__attribute__((noinline)) static void stride(char *bytes, int count) {
    for (int i = 0; i < count; i++) {
        *(int *)bytes = 0; // report: store to misaligned
        bytes += 6;
    }
}

int main(void) {
    struct totals totals = {0, (int *)(buffer + 256)};
    add_up(&totals, 0, 20 * one);
    totals.items = (int *)(buffer + 257);
    __builtin_memcpy(buffer + 4, &totals, sizeof totals);
    add_up((struct totals *)(buffer + 4 * one), (int *)1, 20 * one);
    stride(buffer, 9 * one);
}
