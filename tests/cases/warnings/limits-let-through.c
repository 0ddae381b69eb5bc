// A comparison with a constant lets a forbidden value through.
// flags: -Wall
// warnings
#include <stdlib.h>
#include <string.h>

int table[8];
struct record { char name[8]; int count; };

void one_trip_too_many(void) {
    for (int i = 0; i <= 8; i++) table[i] = i; // warn: array-bounds|aggressive-loop-optimizations
}

void several_trips_too_many(void) {
    for (unsigned long i = 0; i < 12; i++) table[i] = 0; // warn: array-bounds|aggressive-loop-optimizations
}

void one_trip_too_few(void) {
    for (int i = 7; i >= 0; i--) table[i - 1] = 0; // warn: array-bounds|aggressive-loop-optimizations
}

void first_trip(void) {
    for (int i = 8; i > 0; i--) table[i] = 0; // warn: array-bounds
}

void after_an_inner_loop(const int *lengths) {
    for (int i = 0; i <= 8; i++) {
        int sum = 0;
        for (int j = 0; j < lengths[i]; j++) sum += j;
        table[i] = sum; // warn: array-bounds|aggressive-loop-optimizations
    }
}

void terminator(struct record *record, unsigned length) {
    if (length > sizeof record->name) return;
    record->name[length] = 0; // warn: array-bounds
}

int *through_a_pointer(void) {
    int *cells = malloc(4 * sizeof *cells);
    for (int i = 0; i <= 4; i++) cells[i] = 0; // warn: array-bounds
    return cells;
}

char *no_room_for_the_end(unsigned long length) {
    char *text = malloc(length);
    text[length] = 0; // warn: array-bounds
    return text;
}

unsigned every_bit(void) {
    unsigned all = 0;
    for (int bit = 0; bit <= 32; bit++) all |= 1u << bit; // warn: shift-count-overflow
    return all;
}

void one_byte_too_many(const char *from, unsigned long length) {
    if (length > sizeof table + 1) return;
    memcpy(table, from, length); // warn: stringop-overflow
}
