// Reads that surely have no value, and paths without an assignment that leave no doubt.
// flags: -Wall
// warnings
int next(void);
void use(int), fill(int *), release(char *);
char *acquire(void);
struct point { int x, y; };

int never(void) {
    int value;
    return value; // warn: uninitialized
}

int sum(const int *values, int count) {
    int total;
    for (int i = 0; i < count; i++) total += values[i]; // warn: uninitialized
    return total;
}

int member(void) {
    struct point point;
    point.x = 1;
    return point.x + point.y; // warn: uninitialized
}

int before_its_address_is_taken(void) {
    int value;
    use(value); // warn: uninitialized
    fill(&value);
    return value;
}

void early_exit(void) {
    char *buffer;
    if (next() < 0) goto done;
    buffer = acquire();
    use(*buffer);
done:
    release(buffer); // warn: maybe-uninitialized
}

int largest(const int *values, int count) {
    int best;
    for (int i = 0; i < count; i++)
        if (values[i] > best) best = values[i]; // warn: maybe-uninitialized
    return best;
}

int unrelated_guard(int a, int b) {
    int value;
    if (a) value = next();
    return b ? value : 0; // warn: maybe-uninitialized
}

int past_a_counted_loop(int a) {
    int value;
    if (a) value = next();
    for (int i = 0; i < 4; i++) use(i);
    return value; // warn: maybe-uninitialized
}
