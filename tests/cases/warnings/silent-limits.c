// Ranges that overlap the forbidden values, and code that only looks as if it went too far.
// flags: -Wall -Wnull-dereference
// warnings
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

int table[8];
unsigned present;
struct packet { int length; char bytes[1]; };
void fatal(void);

int any_index(unsigned char i) { return table[i]; }
int loose_guard(int i) { return i < 0 || i > 100 ? 0 : table[i]; }
int error_test(int n) { return n < 0 ? n : table[n - 1]; }
int *end(void) { return &table[8]; }
int last(void) { return *(table + 8 - 1) + (&table[8])[-1]; }
char runs_on(struct packet *packet) { return packet->bytes[5]; }
int contradiction(int n) { return n > 10 && n < 5 ? table[20] : 0; }
int other_size(void) { return sizeof table > 64 ? table[16] : table[0]; }
size_t offset(void) { return (size_t)&((struct packet *)0)->bytes; }

void last_trip_is_special(void) {
    for (int i = 0; i <= 8; i++)
        if (i < 8) table[i] = 0;
}

void only_where_present(void) {
    for (int i = 0; i <= 8; i++)
        if (present >> i & 1) table[i] = 0;
}

void steps_over_the_end(void) {
    for (int i = 0; i <= 8; i += 3) table[i] = 0;
}

void uneven_steps(int wide) {
    for (int i = 0; i < 8; i += 2 + 2 * wide) table[i + 1] = 0;
}

void ends_early(void) {
    for (int i = 0; i < 100; i++)
        if (table[i] == 0) break;
}

void stops_itself(void) {
    for (int i = 0; i <= 8; i++) {
        if (i == 8) fatal();
        table[i] = 0;
    }
}

void whole_structure(struct { int first[2], second[2]; } *pair) { memset(pair->first, 0, sizeof *pair); }

int always_found(struct packet *packets, int count) {
    struct packet *found = NULL;
    for (int i = 0; i < count; i++)
        if (packets[i].length) found = &packets[i];
    return found->length;
}

int first_found(struct packet *packets, int count) {
    struct packet *found = NULL;
    for (int i = 0; i < count; i++)
        if (packets[i].length) {
            found = &packets[i];
            break;
        }
    return found->length;
}

#define AT(base, offset) ((offset) == 0 ? NULL : (base) + (offset))
int relative(int *base, int offset) { return *AT(base, offset); }

int known_by_kind(int *given, int has_target, int kind) {
    int *target = NULL;
    if (has_target) target = given;
    if (kind == 1) fatal();
    return kind == 1 ? *target : 0;
}

void nothing_to_copy(char *to, char *given, size_t size) {
    char *from = NULL;
    size_t length = 0;
    if (present) from = given, length = size;
    memcpy(to, from, length);
}

static void give_up(void) { exit(1); }

int after_giving_up(int n) {
    if (n == 0) {
        give_up();
        return 10 / n;
    }
    return n;
}
