/* What the programs that tests/suite/intrinsics/program.rs writes have in common. Each prints a line of hashes for each
   case that it runs.

   LATE       Immediates become constant only through inlining.
   FOLDED     The inputs are constants, and only the first rounds run.
   REFERENCE  This is GCC. */
int printf(const char *, ...);

#define VECTOR(element, count) __typeof__(element __attribute__((vector_size(count * sizeof(element)))))
#define HAS_TYPE(name, ...) __builtin_types_compatible_p(__typeof__(name), __VA_ARGS__)

#ifdef REFERENCE
/* GCC has it only in 32-bit code. */
#define _mulx_u32(a, b, high) (*(unsigned *)(high) = (unsigned long)(a) * (b) >> 32, (a) * (b))
#endif

/* ---- Inputs. A pool has eleven of 16 bytes, at odd addresses. A longer one runs on into the next, so the first come
   again at the end. The one NaN is that which arithmetic makes, so the order of operands does not matter. */

#define POOL(T, name, ...) \
    static const struct __attribute__((packed)) { char skipped; T lanes[22 * 16 / sizeof(T)]; } name = \
        {0, {__VA_ARGS__, __VA_ARGS__}}
#define NOT_A_NUMBER (-__builtin_nan(""))
#define INFINITE __builtin_inf()

POOL(unsigned long, pool_i,
    0, 0, -1, -1, 3, 0, 13, 0x4000000000000001, 0x8000800080808080, 0x8000000000000000,
    0x7fff7fff7f7f7f7f, 0x7fffffff80000000, 0x9e3779b97f4a7c15, 0xf39cc0605cedc834,
    0x0102030405060708, 0x0f0e8d0c0b0a0900, 0x6f6c6c6568206c65, 0x00646c726f77206c,
    0x100000028, 0xfffe00ff0100ff80, 0xd1b54a32d1920c04, 0x9e3779b97f4a7c15);
POOL(float, pool_f,
    0.0, -0.0, 1, -1, -0.0, 0.0, 1, 2, 2.5, -2.5, 3.5, 0.5, NOT_A_NUMBER, 1, NOT_A_NUMBER, -7,
    INFINITE, -INFINITE, 1e-40, 3e38, 3e9, -3e9, 40000.7, -200.2, 1.1, 2.2, 3.3, 4.4, 2.5, 9, 3.5, 16,
    -1e19, 1e19, 127.5, -128.5, 7, NOT_A_NUMBER, 0.1, 1e-3, -0.75, 65536, 1e7, 5);
POOL(double, pool_d,
    0.0, -0.0, -0.0, 0.0, 2.5, -3.5, NOT_A_NUMBER, 1, INFINITE, 1e-310, 3e9, -3e9, 1.1, 2.2, 2.5, 9,
    -1e19, 1e300, 7, NOT_A_NUMBER, -0.75, 65536);

/* The indices of gathers and scatters. */
#define INDICES 0, 1, -1, 7, -12, 3, 3, -5, 14, -2, 9, -9, 2, -15, 11, 6, -7, -3, 4, -10, 13, -4
POOL(int, pool_x, INDICES, INDICES);
POOL(long, pool_y, INDICES);

/* Over the rounds, two operands meet in every pair. */
enum { FIRST_ROUNDS = 3, ALL_ROUNDS = 121 };
#define PLACE(pool, number, index) \
    ((const char *)&pool + 1 + (number + round * 3 + index * (round / 11 + 1)) % 11 * 16)

_Alignas(64) unsigned long memory[48], result[8];
const char *inputs[64];

/* ---- Cases */

#define UNALIGNED(T, address) ((struct __attribute__((packed, may_alias)) { T value; } *)(address))->value
#define OUTPUT(T, call) UNALIGNED(T, result) = call
#define FORGET_FROM(size) __builtin_memset((char *)result + size, 0, sizeof result - size)

/* Aligned and unaligned memory. There is room for negative indices before it, and two pointers differ. */
#define PLACE_m(index) ((char *)memory + 128 + index % 2 * 64)
#define PLACE_u(index) (PLACE_m(index) + 1)

#ifdef FOLDED
#define INPUT(T, pool, number, index) UNALIGNED(T, PLACE(pool_##pool, number, index))
#define ADDRESS(pool, index) (void *)PLACE_##pool(index)
#else
#define INPUT(T, pool, number, index) UNALIGNED(T, inputs[index])
#define ADDRESS(pool, index) (void *)inputs[index]
#endif

#ifdef LATE
#define IMMEDIATE(value) (value + zero)
#else
#define IMMEDIATE(value) value
#endif

#define INLINED(name, features, ...) \
    static inline __attribute__((always_inline, target(features))) void name##_round(int round, int zero) { __VA_ARGS__; }
#define FUNCTION(name, features) __attribute__((target(features))) void name(void)

#if defined FOLDED
#define CASE(name, features, ...) \
    INLINED(name, features, __VA_ARGS__) \
    FUNCTION(name, features) { name##_round(0, 0), observe(), name##_round(1, 0), observe(), name##_round(2, 0); }
#elif defined LATE
#define CASE(name, features, ...) INLINED(name, features, __VA_ARGS__) FUNCTION(name, features) { name##_round(0, 0); }
#else
#define CASE(name, features, ...) FUNCTION(name, features) { __VA_ARGS__; }
#endif

/* ---- Running them */

/* `pools` has a letter for each parameter, with `m` or `u` for a pointer. The list ends with a null function. */
extern const struct entry { int number; void (*function)(void); const char *pools; int nan_bits; } entries[];

static unsigned long hash;
static int uses_memory, nan_bits;

static void hash_words(const unsigned long *words, int count) {
    for (int i = 0; i < count; i++) hash = (hash ^ hash >> 29) * 1099511628211 + words[i];
}

static void forget_signs_of_nans(int bits) {
    unsigned long sign = 1ul << (bits - 1), infinity = bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
    for (int at = 0; at < 512; at += bits) {
        unsigned long magnitude = result[at / 64] >> at % 64 & (sign - 1);
        if (magnitude > infinity) result[at / 64] |= sign << at % 64;
    }
}

__attribute__((noinline)) static void observe(void) {
    if (nan_bits) forget_signs_of_nans(nan_bits);
    hash_words(result, 8);
    if (uses_memory) hash_words(memory, 48);
}

static void run_round(const struct entry *entry, int round) {
    for (int index = 0; entry->pools[index]; index++) {
        switch (entry->pools[index]) {
        case 'i': inputs[index] = PLACE(pool_i, entry->number, index); break;
        case 'f': inputs[index] = PLACE(pool_f, entry->number, index); break;
        case 'd': inputs[index] = PLACE(pool_d, entry->number, index); break;
        case 'x': inputs[index] = PLACE(pool_x, entry->number, index); break;
        case 'y': inputs[index] = PLACE(pool_y, entry->number, index); break;
        case 'm': inputs[index] = PLACE_m(index), uses_memory = 1; break;
        case 'u': inputs[index] = PLACE_u(index), uses_memory = 1; break;
        }
    }
    entry->function();
    observe();
}

int main(void) {
    for (const struct entry *entry = entries; entry->function; entry++) {
        hash = 1;
        uses_memory = 0;
        nan_bits = entry->nan_bits;
        for (int i = 0; i < 48; i++) memory[i] = (i + 1) * 0x9e3779b97f4a7c15;
        for (int i = 0; i < 8; i++) result[i] = 0;

        printf("%d ", entry->number);
#ifdef FOLDED
        run_round(entry, 0);
#else
        for (int round = 0; round < ALL_ROUNDS; round++) {
            if (round == FIRST_ROUNDS) printf("%016lx ", hash);
            run_round(entry, round);
        }
#endif
        printf("%016lx\n", hash);
    }
}
