// A branch stays if the next iteration would wait long for a select, and not otherwise.
// asm-count(down_a_heap): cmov|set <= 0
// asm-count(behind_a_division): cmov|set <= 0
// asm-count(down_a_small_heap): cmov|set >= 1
// asm-count(down_a_masked_table): cmov|set >= 1
// asm-count(binary_search): cmov >= 2
// asm-count(index_of_least): cmov >= 1
// asm-count(division_off_the_chain): cmov|set >= 1
#define DESCEND(heap, mask)                              \
    long node = 1;                                       \
    while (2 * node < count) {                           \
        node *= 2;                                       \
        if (heap[node mask] < heap[(node + 1) mask])     \
            node++;                                      \
    }                                                    \
    return node;

int small_heap[1000];
long down_a_heap(const int *heap, long count) { DESCEND(heap, ) }
long down_a_small_heap(long count) { DESCEND(small_heap, ) }
long down_a_masked_table(const int *table, long count) { DESCEND(table, & 255) }

int binary_search(const int *sorted, int count, int key) {
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int index_of_least(const int *numbers, int count) {
    int least = 0;
    for (int i = 1; i < count; i++)
        if (numbers[i] < numbers[least])
            least = i;
    return least;
}

unsigned behind_a_division(const unsigned *numbers, int count, unsigned limit) {
    unsigned divisor = 1;
    for (int i = 0; i < count; i++)
        if (numbers[i] / divisor < limit)
            divisor += 6;
    return divisor;
}

unsigned division_off_the_chain(const unsigned *numbers, int count, unsigned limit, unsigned divisor) {
    unsigned sum = 1;
    for (int i = 0; i < count; i++)
        if (numbers[i] / divisor < limit)
            sum += 6;
    return sum;
}
