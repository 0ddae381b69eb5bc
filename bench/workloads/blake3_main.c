#include "blake3.h"
#include "hash.h"

static uint64_t digest(const void *data, size_t size)
{
    blake3_hasher hasher;
    uint8_t out[BLAKE3_OUT_LEN];
    blake3_hasher_init(&hasher);
    blake3_hasher_update(&hasher, data, size);
    blake3_hasher_finalize(&hasher, out, sizeof out);
    return mix_bytes(0, out, sizeof out);
}
