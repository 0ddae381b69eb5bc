// With SSE4.1 a vector is extended by one instruction for each register of the result.
#include <assert.h>

#define CHECK(From, To, count) \
    { \
        typedef From Narrow __attribute__((vector_size(count * sizeof(From)))); \
        typedef To Wide __attribute__((vector_size(count * sizeof(To)))); \
        volatile Narrow narrow; \
        for (int i = 0; i < count; i++) narrow[i] = i * 0x3b9d4f57u + seed; \
        Wide wide = __builtin_convertvector(narrow, Wide); \
        for (int i = 0; i < count; i++) assert(wide[i] == narrow[i]); \
    }
#define SIZES(From, To) CHECK(From, To, 1) CHECK(From, To, 2) CHECK(From, To, 4) CHECK(From, To, 32)

__attribute__((target("sse4.1"))) static void extend(int seed) {
    SIZES(signed char, short) SIZES(unsigned char, int) SIZES(signed char, long)
    SIZES(short, int) SIZES(unsigned short, long) SIZES(int, long) SIZES(unsigned, long)
}

int main(int count, char **arguments) {
    if (__builtin_cpu_supports("sse4.1")) extend(-count);
}
