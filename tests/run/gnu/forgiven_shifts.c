// A count that is too large removes neither a loop's exit nor the test that discards the result.
// not interpreted: its shifts are undefined on purpose.
#include <stdlib.h>
#define OPAQUE __attribute__((noipa))

static unsigned long mask;
static int trips;
unsigned position;

OPAQUE static void trip(void) {
    if (++trips > 1000) abort();
}

static void expect_trips(int count) {
    if (trips != count) abort();
    trips = 0;
}

static unsigned bit(unsigned n) { return 1u << n; }

OPAQUE static void rising(void) {
    for (unsigned j = 0; j < 64; j++) { mask ^= 1 << j; trip(); }
}
OPAQUE static void falling(unsigned word) {
    for (int j = 31; j >= 0; j--) { mask ^= word >> (j - 8); trip(); }
}
OPAQUE static void in_helper(void) {
    for (int j = 0; j != 40; j++) { mask ^= bit(j); trip(); }
}
OPAQUE static void beside_the_counter(unsigned word) {
    for (int i = 0, shift = 0; i < 8; i++, shift += 8) { mask ^= word >> shift; trip(); }
}
OPAQUE static void in_memory(void) {
    for (position = 0; position < 64; position++) { trip(); mask ^= 1 << position; }
}
OPAQUE static void by_flag(const int *counts) {
    for (int is_done = 0; !is_done; counts++) {
        int count = *counts;
        mask ^= 1 << count;
        if (count > 40) { is_done = 1; trip(); }
    }
}
OPAQUE static void recursive(int j) {
    trip();
    mask ^= 1 << j;
    if (j < 47) recursive(j + 1);
}

OPAQUE static unsigned low_bits(unsigned n) {
    unsigned low = (1u << n) - 1;
    if (n == 32) low = ~0u;
    return low;
}
OPAQUE static unsigned high_bits(unsigned word, int n) {
    unsigned high = word >> (32 - n);
    if (n == 0) return 0;
    return high;
}
OPAQUE static int lowest_bit(unsigned word) {
    int index = __builtin_ctz(word);
    return word ? index : -1;
}

int main(void) {
    rising(), expect_trips(64);
    falling(5), expect_trips(32);
    in_helper(), expect_trips(40);
    beside_the_counter(5), expect_trips(8);
    in_memory(), expect_trips(64);
    by_flag((int[]){1, 35, 50}), expect_trips(1);
    recursive(0), expect_trips(48);
    return low_bits(32) != ~0u || high_bits(7, 0) != 0 || lowest_bit(0) != -1;
}
