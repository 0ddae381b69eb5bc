// Every value that arrives is forbidden, or a forbidden constant surely arrives.
// flags: -Wall -Wnull-dereference
// warnings
#include <stdio.h>
#include <string.h>

struct record { char name[8]; int count; struct record *next; };
int grid[3][4];

int row(void) { return grid[3][0]; } // warn: array-bounds
int column(void) { return grid[0][4]; } // warn: array-bounds

int member(struct record *record) {
    if (record->count < 8) return 0;
    return record->name[record->count]; // warn: array-bounds
}

void literal(struct record *record) { strcpy(record->name, "eight ch"); } // warn: stringop-overflow
void line(struct record *record) { (void)!fgets(record->name + 4, 8, stdin); } // warn: stringop-overflow
void source(void *to) { memcpy(to, grid[2], 20); } // warn: stringop-overread

int negative(int bits) { return bits < 0 ? 1 << bits : 0; } // warn: shift-count-negative

int next_count(struct record *record) {
    if (record->next) return 0;
    return record->next->count; // warn: null-dereference
}

unsigned long length(const char *text) { return text ? 0 : strlen(text); } // warn: nonnull

void header(struct record *record, const char *from, unsigned long length) {
    if (record) return;
    memcpy(record->name + 1, from, length); // warn: nonnull
}

int only_if_asked(struct record *given, int asked) {
    struct record *record = 0;
    if (asked) record = given;
    return record->count; // warn: null-dereference
}

int harmonic(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += 1000 / i; // warn: div-by-zero
    return sum;
}
