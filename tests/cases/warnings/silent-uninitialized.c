// Paths without an assignment that cannot be taken, or that the program may well know better about.
// flags: -Wall
// warnings
#include <setjmp.h>
#include <stdlib.h>

int next(void), failure(void);
void use(int), fill(int *), fatal(const char *);
struct state { int mode; };
struct bits { unsigned low : 4, high : 4; };
enum side { left, right };

void flag(void) {
    int value, is_set = 0;
    if (next()) value = next(), is_set = 1;
    use(0);
    if (is_set) use(value);
}

void reloaded_guard(struct state *state) {
    int value;
    if (state->mode) value = next();
    use(0);
    if (state->mode) use(value);
}

void error_code(void) {
    int value, error = 0;
    if (next()) value = next();
    else error = failure();
    if (!error) use(value);
}

int at_least_one_trip(int count) {
    int last;
    for (int i = 0; i < count; i++) last = next();
    return last;
}

void from_the_second_trip(int count) {
    int previous;
    for (int i = 0; i < count; i++) {
        if (i > 0) use(previous);
        previous = next();
    }
}

int every_enumerator(enum side side) {
    int sign;
    switch (side) {
    case left: sign = -1; break;
    case right: sign = 1; break;
    }
    return sign;
}

int undeclared_ending(int n) {
    int value;
    if (n > 0) value = next();
    else fatal("not positive");
    return value;
}

static void give_up(void) { exit(1); }
static void give_up_politely(void) { use(0), give_up(); }

int inferred_ending(int n) {
    int value;
    if (n > 0) value = next();
    else give_up_politely();
    return value;
}

int through_its_address(void) {
    int value, *pointer = &value;
    *pointer = 1;
    return value;
}

unsigned bit_field(void) {
    struct bits bits;
    bits.low = 1;
    struct bits copy = bits;
    return copy.low;
}

int says_it_knows_better(int n) {
    int value = value;
    if (n) value = next();
    return value;
}

void after_a_jump(jmp_buf target) {
    int value;
    if (setjmp(target)) use(value);
    fill(&value);
}

void counted_finds(const int *values) {
    int last, found[8], count = 0;
    for (int i = 0; i < 8; i++)
        if (values[i]) last = found[count++] = i;
    for (int i = 0; i < count; i++) use(found[i]);
    if (count) use(last);
}

void fetch(int *, int *), restore(int, int);

void handed_back(void) {
    int kind = 0, detail;
    if (next()) fetch(&kind, &detail);
    restore(kind, detail);
}

int alternate_elements(void) {
    int even[4], odd[4];
    for (int i = 0; i < 4; i++)
        if (i % 2) odd[i] = next();
        else even[i] = next();
    return even[0] + odd[1];
}

void recorded_in_memory(struct state *state) {
    int value;
    if (next()) value = next(), state->mode = 1;
    use(0);
    if (state->mode) use(value);
}

void filled_together(void) {
    int first = -1, second;
    if (next()) fetch(&first, &second);
    use(0);
    if (first >= 0) use(second + 1);
}
