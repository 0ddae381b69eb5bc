// A pointer to `__seg_fs` or `__seg_gs` is an offset from the base of that segment.
// flags: -latomic
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__SEG_FS || !__SEG_GS
#error The address spaces have their macros.
#endif

#define CHECK(holds) ((holds) ? (void)0 : abort())
#define APART __attribute__((noipa))

typedef int ints __attribute__((vector_size(16)));
struct small { char c[7]; };
struct large { long l[20]; char tail[3]; };

struct area {
    int first;
    int numbers[64];
    unsigned low : 3, high : 20;
    double real;
    long double extended;
    __int128 wide;
    _Complex float complex;
    ints vector;
    struct small small;
    struct large large;
    _Atomic int counter;
    _Atomic double total;
    long plain;
};

static struct {
    long before[2];
    struct area area;
} memory;

#define GS ((__seg_gs struct area *)0)

static void set_base(void *base) { CHECK(syscall(SYS_arch_prctl, 0x1001, base) == 0); }

APART static int sum(const __seg_gs int *numbers, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += numbers[i];
    return total;
}

APART static int first_or_null(__seg_gs int *pointer) { return *pointer + (pointer == NULL); }
APART static int is_null_before(__seg_gs long *pointer, long count) { return pointer + count == NULL; }
APART static struct large passed(struct large value) { return value.l[19]++, value; }

// The two name the same bytes.
APART static int aliased(int *generic, __seg_gs int *pointer) {
    *generic = 1;
    *pointer = 2;
    return *generic;
}

static void check_scalars(struct area *area) {
    GS->first = 5;
    CHECK(area->first == 5 && first_or_null(&GS->first) == 6);
    for (int i = 0; i < 64; i++) GS->numbers[i] = i;
    CHECK(area->numbers[63] == 63 && sum(GS->numbers, 64) == 2016);
    CHECK(aliased(&area->first, &GS->first) == 2);

    memory.before[0] = 8;
    CHECK(((__seg_gs long *)0)[-2] == 8 && is_null_before((__seg_gs long *)-16, 2));

    GS->low = 5, GS->high = 1000, GS->high++;
    GS->real = 1.5, GS->real *= 3;
    GS->extended = 2.5L, GS->extended += GS->real;
    GS->wide = (__int128)3 << 64 | 4, GS->wide++;
    GS->complex = 2, __imag__ GS->complex = 3;
    GS->vector = (ints){1, 2, 3, 4}, GS->vector += GS->vector, GS->vector[1] = 9;
    CHECK(area->low == 5 && area->high == 1001 && area->real == 4.5 && area->extended == 7);
    CHECK(area->wide == ((__int128)3 << 64 | 5) && __imag__ area->complex == 3);
    CHECK(area->vector[1] == 9 && area->vector[3] == 8);
    CHECK(!__builtin_add_overflow(3, 4, &GS->first) && area->first == 7);
}

static void check_aggregates(struct area *area) {
    GS->small = (struct small){"abcdef"};
    struct small small = GS->small;
    CHECK(strcmp(area->small.c, "abcdef") == 0 && strcmp(small.c, "abcdef") == 0);

    GS->large = (struct large){{[19] = 6}, "xy"};
    GS->large = passed(GS->large);
    CHECK(area->large.l[19] == 7 && strcmp(area->large.tail, "xy") == 0);
}

static void check_atomics(struct area *area) {
    GS->counter = 3, GS->counter += 4, GS->counter *= 2;
    GS->total = 1, GS->total += 0.5;
    CHECK(area->counter == 14 && area->total == 1.5 && atomic_load(&GS->counter) == 14);

    long expected = 0;
    CHECK(__atomic_compare_exchange_n(&GS->plain, &expected, 6, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    CHECK(__sync_fetch_and_or(&GS->plain, 1) == 6 && __atomic_exchange_n(&GS->plain, 20, __ATOMIC_RELAXED) == 7);
    __asm__("incq %0" : "+m"(GS->plain));
    CHECK(area->plain == 21);
}

__seg_gs int per_processor;

int main(void) {
    CHECK(*(void *__seg_fs *)0 == __builtin_thread_pointer());
    CHECK(_Generic(&GS->first, __seg_gs int *: 1, int *: 0) && _Generic(GS->first, int: 1));

    set_base(&memory.area);
    check_scalars(&memory.area);
    check_aggregates(&memory.area);
    check_atomics(&memory.area);

    // The stack lies above the program, so this base is positive.
    volatile int copy = 30;
    set_base((void *)((unsigned long)&copy - (unsigned long)&per_processor));
    CHECK(++per_processor == 31 && copy == 31);
}
