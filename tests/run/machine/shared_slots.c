// A slot whose address was computed once, for several lifetimes, does not share its room.
#include <stdint.h>
#include <string.h>

#define OPAQUE __attribute__((noipa))
#define APART static __attribute__((noinline))

OPAQUE void fill(char *bytes, int value, int count) { memset(bytes, value, count); }
OPAQUE int first(char *bytes) { return *bytes; }

APART char *second_half(char *bytes) { return bytes + 32; }
APART uintptr_t as_number(char *bytes) { return (uintptr_t)bytes; }

#define SUM(name, address)                    \
    OPAQUE int name(void) {                   \
        int sum = 0;                          \
        for (int i = 0; i < 3; i++) {         \
            char own[64];                     \
            char *part = address;             \
            fill(part, 1, 32);                \
            if (i == 2) {                     \
                char other[64];               \
                fill(other, 9, 64);           \
            }                                 \
            sum += first(part);               \
        }                                     \
        return sum;                           \
    }
SUM(by_pointer, second_half(own))
SUM(by_number, (char *)as_number(own))
SUM(by_rounding, (char *)((uintptr_t)(own + 15) & -16))

int main(void) { return by_pointer() != 3 || by_number() != 3 || by_rounding() != 3; }
