// What was stored on the ways into a join, or filled through a pointer, is known past writes that leave it alone.
void dead_large(void), dead_filled(void), live_overwritten(void), live_beyond(void), live_aliased(void);
int level, status;

void past_other_stores(int is_given, int given) {
    if (is_given) level = given & 7;
    else level = 9;
    if (given > 99) status = 1;
    if (given < -5) status = 2;
    if (level > 9) dead_large();
}

void past_a_possible_write(int is_given, int given, int *out) {
    if (is_given) level = given & 7;
    else level = 9;
    if (given > 99) *out = given;
    if (level > 9) live_overwritten();
}

struct table {
    int count, slots[20], rest;
};

void filled(struct table *table, int first) {
    __builtin_memset(table, 0, __builtin_offsetof(struct table, rest));
    table->slots[0] = first;
    if (table->count) dead_filled();
    if (table->rest) live_beyond();
}

void filled_and_aliased(struct table *table, int *out) {
    __builtin_memset(table, 0, sizeof *table);
    *out = 1;
    if (table->count) live_aliased();
}
