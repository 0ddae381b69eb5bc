/* Runs each kernel and its twin from the reference compiler on the same data, and reports where they differ. */
#include "kernel.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, ROOM = 4 * PAGE, TRIALS = 60, MARGIN = 64 };

extern const struct Kernel *const subjects[], *const references[];

/* Each has ROOM bytes between two pages that fault. */
static char *arenas[ARRAYS];
static word state;

static word below(word limit)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 32) % limit;
}

word real_bits(double real)
{
    word bits = 1;
    if (!isnan(real))
        memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void put(const struct Array *array, char *at, word integer, double real)
{
    float single = real;
    memcpy(at, !array->is_real ? (void *)&integer : array->size == 4 ? (void *)&single : (void *)&real, array->size);
}

/* Few values make ties and long runs of one outcome. Extreme ones raise exceptions. */
static void fill(const struct Array *array, char *from, char *to)
{
    static const double extremes[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 0.0, -0.0};
    word style = below(5);
    for (char *at = from; at < to; at += array->size) {
        word integer = style == 0 ? 2 : style == 1 ? below(3) : below(1ul << 32) << 32 | below(1ul << 32);
        double real = style == 0 ? 2 : style == 1 ? below(2) * (below(2) - 0.5) : below(2000) / 14.0 - 70;
        put(array, at, integer, style == 2 && below(16) == 0 ? extremes[below(7)] : real);
    }
}

static word digest(word hash, const struct Array *array, const char *from, const char *to)
{
    for (const char *at = from; at < to; at += array->size) {
        word bits = 0;
        if (array->is_real)
            bits = real_bits(array->size == 4 ? *(const float *)at : *(const double *)at);
        else
            memcpy(&bits, at, array->size);
        hash = (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15;
    }
    return hash;
}

/* The bytes that the kernel may touch, and with `low` and `high` some around them that it must leave alone. */
struct Place {
    char *start, *end, *low, *high;
};

static int may_overlap(const struct Kernel *kernel, int index, int other)
{
    const struct Array *one = &kernel->arrays[index], *two = &kernel->arrays[other];
    int is_alike = one->size == two->size && one->is_real == two->is_real;
    return is_alike && !one->is_restrict && !two->is_restrict && !two->variable && !(kernel->stops_at_sentinel && !other);
}

static struct Place place(const struct Kernel *kernel, int index, const struct Place *earlier, long bytes)
{
    char *arena = arenas[index], *start = below(2) ? arena : arena + ROOM - bytes;
    int other = below(ARRAYS);
    if (other < index && may_overlap(kernel, index, other)) {
        char *near = earlier[other].start + ((long)below(below(2) ? 5 : 81) - 2) * kernel->arrays[index].size;
        if (near >= arenas[other] && near + bytes <= arenas[other] + ROOM) {
            arena = arenas[other];
            start = near;
        }
    } else if (below(3) == 0) {
        start = arena + (MARGIN + below(64)) * kernel->arrays[index].size;
    }

    char *end = start + bytes;
    char *low = start - arena < MARGIN ? arena : start - MARGIN;
    return (struct Place){start, end, low, arena + ROOM - end < MARGIN ? arena + ROOM : end + MARGIN};
}

static word run(const struct Kernel *kernel, int trial, int *exceptions)
{
    state = kernel->seed * TRIALS + trial;
    int n = kernel->fixed_n ? kernel->fixed_n : below(trial % 2 ? 40 : MOST_ITERATIONS);
    int k = below(n + 2);
    int step = 1 + (below(4) == 0);
    int is_found = kernel->stops_at_sentinel && k < n;

    struct Box box = {.n = n};
    struct Place places[ARRAYS];
    for (int index = 0; index < ARRAYS; index++) {
        const struct Array *array = &kernel->arrays[index];
        long iterations = array->is_guarded && k < n ? k : is_found ? k + 1 : n;
        long stride = (array->stride ? array->stride : step) * array->size;
        long skipped = array->is_reversed ? (n - iterations) * stride : 0;
        long bytes = iterations ? (iterations - 1) * stride + (array->reach + 1) * array->size : 0;
        char *start = (char *)array->variable + skipped;
        places[index] = array->variable ? (struct Place){start, start + bytes, start, start + bytes}
                                        : place(kernel, index, places, bytes);
        box.arrays[index] = places[index].start - skipped;
        fill(array, places[index].low, places[index].high);
    }
    if (is_found) {
        const struct Array *array = &kernel->arrays[0];
        put(array, array->is_reversed ? places[0].start : places[0].end - array->size, SENTINEL, SENTINEL);
    }

    feclearexcept(FE_ALL_EXCEPT);
    word hash = kernel->run(box.arrays[0], box.arrays[1], box.arrays[2], box.arrays[3], n, k, step, &box);
    *exceptions = fetestexcept(FE_ALL_EXCEPT);
    for (int index = 0; index < ARRAYS; index++)
        hash = digest(hash, &kernel->arrays[index], places[index].low, places[index].high);
    return hash;
}

int main(void)
{
    for (int index = 0; index < ARRAYS; index++) {
        arenas[index] = (char *)mmap(0, ROOM + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
        mprotect(arenas[index], ROOM, PROT_READ | PROT_WRITE);
    }
    for (int index = 0; subjects[index]; index++) {
        for (int trial = 0; trial < TRIALS; trial++) {
            int allowed, raised;
            word expected = run(references[index], trial, &allowed);
            if (run(subjects[index], trial, &raised) != expected || raised & ~allowed) {
                printf("seed %lu, trial %d: %s\n", subjects[index]->seed, trial,
                       raised & ~allowed ? "a new exception" : "another result");
                return 1;
            }
        }
    }
}
