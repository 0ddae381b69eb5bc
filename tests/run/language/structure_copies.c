// Large structures keep the value they had when copied, whatever happens to the original afterwards.
#include <string.h>
#define OPAQUE __attribute__((noipa))
struct big { long word[30]; };
static struct big shared;

static inline long after_change(struct big copy, long *original, int i) {
    *original += 100;
    return copy.word[i];
}
OPAQUE long changed_original(struct big *big, int i) { return after_change(*big, &big->word[i], i); }

OPAQUE long changed_in_loop(struct big *big, int count) {
    struct big copy = *big;
    long sum = 0;
    for (int i = 0; i < count; i++) sum += copy.word[i], big->word[i + 1] = 0;
    return sum;
}

OPAQUE void exchange_halves(struct big *big) {
    struct big next;
    memcpy(next.word, big->word + 15, 120);
    memcpy(next.word + 15, big->word, 120);
    *big = next;
}

OPAQUE struct big reversed(void) {
    struct big result;
    for (int i = 0; i < 30; i++) result.word[i] = shared.word[29 - i];
    return result;
}

OPAQUE double as_double(struct big *big, int i) {
    double numbers[30];
    big->word[i] = 0x4000000000000000;
    memcpy(numbers, big, sizeof numbers);
    return numbers[i];
}

static void reset(void) {
    for (int i = 0; i < 30; i++) shared.word[i] = i;
}

int main(void) {
    reset();
    if (changed_original(&shared, 3) != 3) return 1;
    reset();
    if (changed_in_loop(&shared, 5) != 10) return 2;
    reset();
    exchange_halves(&shared);
    if (shared.word[0] != 15 || shared.word[29] != 14) return 3;
    reset();
    shared = reversed();
    if (shared.word[0] != 29 || shared.word[29] != 0) return 4;
    return as_double(&shared, 7) != 2.0;
}
