/* What the programs that tests/suite/intrinsics.rs writes have in common. Each prints a line of hashes for each case.

   LATE       Immediates become constant only through inlining.
   FOLDED     The inputs are constants, and only the first rounds run.
   REFERENCE  This is GCC. */
#include <stdio.h>

#define VECTOR(element, count) __typeof__(element __attribute__((vector_size(count * sizeof(element)))))
#define HAS_TYPE(name, ...) _Static_assert(__builtin_types_compatible_p(__typeof__(name), __VA_ARGS__), #name)

#ifdef REFERENCE
/* GCC has it only in 32-bit code. */
#define _mulx_u32(a, b, high) (*(unsigned *)(high) = (unsigned long)(a) * (b) >> 32, (a) * (b))
#endif

#ifdef LATE
#define IMMEDIATE(value) late
#else
#define IMMEDIATE(value) value
#endif

#ifdef FOLDED
#define POOL static const
#define ROUNDS(body, immediate) body(0, immediate), body(1, immediate), body(2, immediate)
#else
#define POOL
#define ROUNDS(body, immediate) for (int round = first; round < last; round++) body(round, immediate)
#endif
enum { FIRST_ROUNDS = 3, ALL_ROUNDS = 121 };

/* Eleven inputs of each kind, at odd addresses. The one NaN is that which arithmetic makes, so order does not matter. */
#define INPUTS(T, count) POOL struct __attribute__((packed)) { char skipped; T lanes[11][count]; }
#define NOT_A_NUMBER (-__builtin_nan(""))
#define INFINITE __builtin_inf()
INPUTS(unsigned long, 2) integers = {0, {
    {0, 0}, {-1, -1}, {3, 0}, {13, 0x4000000000000001}, {0x8000800080808080, 0x8000000000000000},
    {0x7fff7fff7f7f7f7f, 0x7fffffff80000000}, {0x9e3779b97f4a7c15, 0xf39cc0605cedc834},
    {0x0102030405060708, 0x0f0e8d0c0b0a0900}, {0x6f6c6c6568206c65, 0x00646c726f77206c},
    {0x100000028, 0xfffe00ff0100ff80}, {0xd1b54a32d1920c04, 0x9e3779b97f4a7c15},
}};
INPUTS(float, 4) floats = {0, {
    {0.0, -0.0, 1, -1}, {-0.0, 0.0, 1, 2}, {2.5, -2.5, 3.5, 0.5}, {NOT_A_NUMBER, 1, NOT_A_NUMBER, -7},
    {INFINITE, -INFINITE, 1e-40, 3e38}, {3e9, -3e9, 40000.7, -200.2}, {1.1, 2.2, 3.3, 4.4}, {2.5, 9, 3.5, 16},
    {-1e19, 1e19, 127.5, -128.5}, {7, NOT_A_NUMBER, 0.1, 1e-3}, {-0.75, 65536, 1e7, 5},
}};
INPUTS(double, 2) doubles = {0, {
    {0.0, -0.0}, {-0.0, 0.0}, {2.5, -3.5}, {NOT_A_NUMBER, 1}, {INFINITE, 1e-310}, {3e9, -3e9}, {1.1, 2.2}, {2.5, 9},
    {-1e19, 1e300}, {7, NOT_A_NUMBER}, {-0.75, 65536},
}};

/* Over the rounds, two operands meet in every pair. */
#define CHOICE(number, index) ((number + round * 3 + index * (round / 11 + 1)) % 11)
#define INPUT(T, name, pool, number, index) \
    T name; \
    __builtin_memcpy(&name, (const char *)&pool + 1 + CHOICE(number, index) * 16, sizeof name)
#define OUTPUT(T, call) T result = call; hash_bytes(&result, sizeof result)

#define CASE(name, immediate, ...) \
    static inline __attribute__((always_inline)) void name##_round(int round, int late) { __VA_ARGS__; } \
    void name(int first, int last) { ROUNDS(name##_round, immediate); }

static unsigned long hash;
static _Alignas(16) unsigned char memory[32];

__attribute__((noinline)) static void hash_bytes(const void *bytes, unsigned long size) {
    for (unsigned long i = 0; i < size; i++) hash = hash * 1099511628211 + ((const unsigned char *)bytes)[i];
}

__attribute__((noinline)) static void run_rounds(void (*rounds)(int, int), int first, int last) {
    hash = 1;
    for (int i = 0; i < 32; i++) memory[i] = i * 37 + 5;
    rounds(first, last);
    hash_bytes(memory, sizeof memory);
    printf(" %016lx", hash);
}

__attribute__((noinline)) static void run(const char *name, void (*rounds)(int, int)) {
    printf("%s", name);
    run_rounds(rounds, 0, FIRST_ROUNDS);
#ifndef FOLDED
    run_rounds(rounds, FIRST_ROUNDS, ALL_ROUNDS);
#endif
    printf("\n");
}
