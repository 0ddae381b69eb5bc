// flags: -fopenmp -Wall -Wextra -Werror
// What each data clause and each default makes of a variable.
#include "check.h"

struct pair { int first, second; };

static int per_thread = 5;
#pragma omp threadprivate(per_thread)
static int global = 1;

static void copies(int length) {
    int varying[length], fixed[3] = {1, 2, 3}, scratch, read_only = 4;
    struct pair pair = {6, 7};
    register int team = 0;
    for (int i = 0; i < length; i++) varying[i] = i;
    per_thread = 9;
#pragma omp parallel num_threads(3) default(none) firstprivate(varying, fixed, pair, global) private(scratch) \
    shared(read_only, team, length, stderr) copyin(per_thread)
    {
        scratch = omp_get_thread_num();
        CHECK(sizeof varying == length * sizeof(int) && varying[length - 1] == length - 1 && read_only == 4);
        CHECK(fixed[2]++ == 3 && pair.second++ == 7 && global++ == 1 && per_thread++ == 9);
#pragma omp single copyprivate(scratch, varying)
        {
            scratch = varying[0] = 42;
            team = omp_get_num_threads();
        }
        CHECK(scratch == 42 && varying[0] == 42 && team == 3);
    }
    CHECK(varying[0] == 0 && fixed[2] == 3 && pair.second == 7 && global == 1 && team == 3 && per_thread == 10);
}

// The regions only read `value`, but it changes while they run.
static void changed_elsewhere(void) {
    int value = 0, *pointer = NULL;
    for (int pass = 0; pass < 2; pass++) {
#pragma omp parallel num_threads(1)
        if (pointer) {
            *pointer = 8;
            CHECK(value == 8);
        }
        pointer = &value;
    }

    int later = 0;
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(2)
    later = 3;
    CHECK(later == 3);
}

static void tasks(int length) {
    int shared = 0, chain = 0, unset;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        long varying[length];
        for (int i = 0; i < length; i++) {
            varying[i] = i;
#pragma omp task depend(inout : chain) priority(1)
            {
                CHECK(varying[i] == i && chain++ == i);
                varying[i] = -1;
                shared += i;
            }
        }
#pragma omp taskwait
        CHECK(varying[0] == 0);
    }
    CHECK(shared == length * (length - 1) / 2);

#pragma omp taskgroup
#pragma omp task firstprivate(global)
    unset = shared = global = -1, CHECK(unset == -1);
    CHECK(shared > 0 && global == 1);
}

static void sections(void) {
    int last = 0, count = 0;
#pragma omp parallel sections num_threads(2) lastprivate(last) reduction(+ : count)
    {
        last = 1, count++;
#pragma omp section
        last = 2, count++;
#pragma omp section
        last = 3, count++;
    }
    CHECK(last == 3 && count == 3);
}

static void target(void) {
    int scalar = 1, mapped = 1, array[2] = {0}, *pointer = array;
#pragma omp target data map(tofrom : array)
#pragma omp target map(always, from : mapped) map(pointer[1:1])
    {
        scalar = mapped = array[0] = pointer[1] = global = 2;
#pragma omp parallel num_threads(2)
        CHECK(global == 2 && scalar == 2);
    }
    CHECK(scalar == 1 && global == 1 && mapped == 2 && array[0] == 2 && array[1] == 2);
}

static int jumps(int which) {
    int result = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
    {
        static void *const labels[] = {&&one, &&two};
        goto *labels[which];
    one:
        result += 1;
    two:
        result += 2;
    }
    return result;
}

int main(void) {
    copies(5);
    changed_elsewhere();
    tasks(20);
    sections();
    target();
    CHECK(jumps(0) == 3 && jumps(1) == 2);
}
