/* The main program of every hash function's driver, which defines digest.
 *
 *   PROGRAM BYTES:TIMES...
 *
 * Each step hashes so many bytes again and again. Each digest changes the next input.
 */
#ifndef HASH_H
#define HASH_H

#include "bench.h"

static uint64_t digest(const void *data, size_t size);

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    for (int step = 1; step < argc; step++) {
        size_t size;
        long times;
        CHECK(sscanf(argv[step], "%zu:%ld", &size, &times) == 2 && size > 0);
        unsigned char *data = allocate(size);
        uint64_t state = size;
        for (size_t at = 0; at < size; at++)
            data[at] = next_random(&state);

        uint64_t hash = 0;
        while (times-- > 0) {
            hash = mix(hash, digest(data, size));
            data[size / 2] = hash;
        }
        printf("%zu bytes: %016lx\n", size, hash);
        free(data);
    }
    return 0;
}

#endif
