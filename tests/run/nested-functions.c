// Nested functions use the variables around them, at any depth.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

struct big { long words[6]; };

static int depths(int first) {
    int second = 20;
    int middle(int third) {
        int inner(void) { return ++first + ++second + ++third; }
        return inner() + third;
    }
    int sum = middle(300);
    return sum + first + second;
}

static int parity(int n) {
    int steps = 0;
    auto int is_odd(int);
    int is_even(int k) { return k == 0 ? 1 : is_odd(k - 1); }
    int is_odd(int k) { steps++; return k == 0 ? 0 : is_even(k - 1); }
    int even = is_even(n);
    return even * 100 + steps;
}

static int activations(int n) {
    int own(void) { return n; }
    return n == 0 ? 0 : activations(n - 1) + own();
}

static long arrays(int rows) {
    long total = 0;
    for (int columns = 1; columns < 4; columns++) {
        typedef int row[columns];
        row grid[rows];
        void fill(void) {
            void set(int i, int j) { grid[i][j] = i + j; }
            for (int i = 0; i < rows; i++)
                for (int j = 0; j < columns; j++)
                    set(i, j);
        }
        size_t measure(int n, char (*bytes)[n + rows]) { return sizeof grid + sizeof(row) + sizeof *bytes; }
        fill();
        total += grid[rows - 1][columns - 1] + measure(1, 0);
    }
    return total;
}

static long variadic(struct big given) {
    struct big add(int count, ...) {
        va_list list;
        va_start(list, count);
        for (int i = 0; i < count; i++)
            given.words[i % 6] += va_arg(list, int);
        given.words[0] += va_arg(list, double);
        va_end(list);
        return given;
    }
    struct big sum = add(8, 1, 2, 3, 4, 5, 6, 7, 8, 100.0);
    return sum.words[0] + given.words[1];
}

static int passed_definition(int n) {
    switch (n) {
        int twice(void) { return 2 * n; }
    case 4:
        return twice();
    }
    return 0;
}

static int scoped(void) {
    int total = 0;
    for (int i = 0; i < 3; i++) {
        {
            int kept[4];
            void put(void) { kept[i] = i + 1; }
            int get(void) { return kept[i]; }
            put();
            total += get();
        }
        volatile int other[4] = {9, 9, 9, 9};
        total += other[i];
    }
    return total;
}

static int miscellany(void) {
    int count = 0;
    int old_style(a, b) char a; float b; { return a + b + count; }
    const char *name(void) { goto done; done: return __func__; }
    int counter(void) { static int calls; return ++calls; }
    __attribute__((const)) int current(void) { return count; }
    void release(int *value) { count += *value; }
    {
        __attribute__((cleanup(release))) int held = 5;
        CHECK(current() == 0);
    }
    CHECK(current() == 5);
    CHECK(strcmp(name(), "name") == 0 && strcmp(__func__, "miscellany") == 0);
    counter();
    goto done;
done:
    return old_style(1, 2.0) + counter() + ({ int last(void) { return count; } (*last)(); });
}

int main(void) {
    CHECK(depths(1) == 2 + 21 + 301 + 301 + 2 + 21);
    CHECK(parity(6) == 103 && parity(3) == 2);
    CHECK(activations(4) == 10);
    CHECK(arrays(2) == 6 + 72 + 9);
    CHECK(variadic((struct big){{0}}) == 118);
    CHECK(passed_definition(4) == 8);
    CHECK(scoped() == 33);
    CHECK(miscellany() == 15);
}
