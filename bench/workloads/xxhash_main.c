#include "hash.h"
#include "xxhash.h"

static uint64_t digest(const void *data, size_t size)
{
    static XXH3_state_t *state;
    if (!state)
        state = XXH3_createState();
    CHECK(XXH3_64bits_reset(state) == XXH_OK && XXH3_64bits_update(state, data, size) == XXH_OK);

    XXH128_hash_t seeded = XXH3_128bits_withSeed(data, size, 1);
    return XXH3_64bits(data, size) + XXH3_64bits_digest(state) + (seeded.low64 ^ seeded.high64);
}
