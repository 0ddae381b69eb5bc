#include <limits.h>
#include <stdint.h>

struct item { long key; int count; short marks[3]; };

/* An index that misses `table` by a little still finds memory that nothing else uses. */
struct shelf { int front[16]; int table[12]; int back[16]; };

extern struct shelf shelf;
extern _Alignas(16) char pool[512];
extern _Bool truths[4];
extern unsigned long sum;
extern void (*const programs[])(void);

long hidden(long value);
void fault(int line);

#define MIX(value) (sum = sum * 31 + (unsigned long)(value))

#ifndef REFERENCE
#define ADD(a, b) ((a) + (b))
#define SUB(a, b) ((a) - (b))
#define MUL(a, b) ((a) * (b))
#define NEG(a) (-(a))
#define SHL(a, b) ((a) << (b))
#define SHR(a, b) ((a) >> (b))
#define DIVIDE_IN_VAIN(a, b) ((a) / (b))
#define SCAN_IN_VAIN(a) MIX(__builtin_ctz(a) < 0 && 0)
#define TABLE(i) shelf.table[i]
#define AT(p, i) (p)[i]
#define NEXT(p) (*p++)
#define MEMBER(p, name) (p)->name
#define ADDRESS_OF_COUNT(p) ((uintptr_t)&(p)->count)
#define MOVED(p, n) ((p) + (n))
#define TRUTH(i) truths[i]
#else
#define UNLESS(is_wrong) ((is_wrong) ? fault(__LINE__) : (void)0)
#define CHECKED(op, a, b) ({ __typeof__((a) + (b)) r_; UNLESS(__builtin_##op##_overflow(a, b, &r_)); r_; })
#define ADD(a, b) CHECKED(add, a, b)
#define SUB(a, b) CHECKED(sub, a, b)
#define MUL(a, b) CHECKED(mul, a, b)
#define NEG(a) CHECKED(sub, 0, a)
#define SHL(a, b) ((__typeof__(+(a)))shifted(a, b, 8 * sizeof(+(a)), 1, __LINE__))
#define SHR(a, b) ((__typeof__(+(a)))shifted(a, b, 8 * sizeof(+(a)), 0, __LINE__))
#define DIVIDE_IN_VAIN(a, b) ({ int a_ = a, b_ = b; UNLESS(b_ == 0 || a_ == INT_MIN && b_ == -1); })
#define SCAN_IN_VAIN(a) (UNLESS((a) == 0), MIX(0))
#define TABLE(i) (*(int *)element_of_table(i, __LINE__))
#define AT(p, i) (*(int *)aligned((p) + (i), 4, __LINE__))
#define NEXT(p) (*(int *)aligned(p++, 4, __LINE__))
#define MEMBER(p, name) ((struct item *)aligned(p, 8, __LINE__))->name
#define ADDRESS_OF_COUNT(p) ((uintptr_t)moved(aligned(p, 8, __LINE__), 8, __LINE__))
#define MOVED(p, n) moved(p, n, __LINE__)
#define TRUTH(i) ({ unsigned char b_ = ((unsigned char *)truths)[i]; UNLESS(b_ > 1); b_ & 1; })

static long shifted(long value, long count, int bits, int is_left, int line) {
    long greatest = bits == 32 ? INT_MAX : LONG_MAX;
    if (count < 0 || count >= bits || is_left && (value < 0 || value > greatest >> count))
        fault(line);
    count &= bits - 1;
    return is_left ? (long)((unsigned long)value << count) : value >> count;
}

static void *element_of_table(long index, int line) {
    if (index < 0 || index >= 12)
        fault(line);
    return (int *)&shelf + 16 + index;
}

static void *aligned(void *pointer, int alignment, int line) {
    if (!pointer || (uintptr_t)pointer % alignment)
        fault(line);
    return pointer;
}

static char *moved(void *pointer, long distance, int line) {
    uintptr_t result;
    if (__builtin_add_overflow((uintptr_t)pointer, distance, &result))
        fault(line);
    return (char *)result;
}
#endif
