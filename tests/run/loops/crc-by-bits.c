// A CRC gives the same with a polynomial that the compiler sees as with one that it does not.
#include <stdint.h>
#include <stdlib.h>

static volatile uint64_t nothing;

#define REFLECTED(T, BITS, POLY) \
    for (int i = 0; i < BITS; i++) crc = crc & 1 ? crc >> 1 ^ (T)(POLY) : crc >> 1;
#define FORWARD(T, BITS, POLY) \
    for (int i = BITS; i > 0; i--) crc = crc >> (8 * sizeof(T) - 1) ? (T)(crc << 1) ^ (T)(POLY) : (T)(crc << 1);
#define MASKED(T, BITS, POLY) \
    for (int i = 0; i < BITS; i++) crc = crc >> 1 ^ (-(crc & 1) & (T)(POLY));
#define FED(T, BITS, POLY) \
    for (int i = 0; i < BITS; i++) { \
        int differs = (crc ^ data) & 1; \
        data >>= 1; \
        crc >>= 1; \
        if (differs) crc ^= (T)(POLY); \
    }
#define TWICE(T, BITS, POLY) REFLECTED(T, BITS, POLY) MASKED(T, BITS, POLY)
// A sum carries from bit to bit, so that no table of bytes gives it.
#define ADDED(T, BITS, POLY) \
    for (int i = 0; i < BITS; i++) crc = crc & 1 ? (crc >> 1 ^ 5) + (T)(POLY) : crc >> 1;

#define CHECK(LOOP, T, BITS, POLY) \
    { \
        T crc = seed; \
        uint32_t data = seed >> 20; \
        LOOP(T, BITS, POLY) \
        uint64_t first = crc + (uint64_t)data * 3, hidden = POLY ^ nothing; \
        crc = seed; \
        data = seed >> 20; \
        LOOP(T, BITS, hidden) \
        if (first != crc + (uint64_t)data * 3) abort(); \
    }
#define CHECK_SIZES(LOOP) \
    CHECK(LOOP, uint8_t, 8, 0x8d) \
    CHECK(LOOP, uint16_t, 8, 0xa001) \
    CHECK(LOOP, uint16_t, 13, 0x1021) \
    CHECK(LOOP, uint32_t, 32, 0xedb88320) \
    CHECK(LOOP, uint64_t, 8, 0xc96c5795d7870f42)

int main(void) {
    uint64_t seed = nothing;
    for (int trial = 0; trial < 40; trial++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        seed ^= seed >> 29;
        CHECK_SIZES(REFLECTED)
        CHECK_SIZES(FORWARD)
        CHECK_SIZES(MASKED)
        CHECK_SIZES(FED)
        CHECK_SIZES(TWICE)
        CHECK_SIZES(ADDED)
    }
}
