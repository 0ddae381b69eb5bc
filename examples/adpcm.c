/* An IMA ADPCM coder: 16-bit sound in four bits a sample.
 *
 *     weft -O2 --run examples/adpcm.c [seconds]
 *
 * It codes a rising tone, decodes it again and reports how close the result is. */

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 22050, LAST_STEP = 88, SIGN = 8 };

/* The standard's step sizes, each about a tenth larger than the one before. */
static const int16_t steps[LAST_STEP + 1] = {
    7,     8,     9,     10,    11,    12,    13,    14,    16,    17,    19,    21,    23,    25,    28,
    31,    34,    37,    41,    45,    50,    55,    60,    66,    73,    80,    88,    97,    107,   118,
    130,   143,   157,   173,   190,   209,   230,   253,   279,   307,   337,   371,   408,   449,   494,
    544,   598,   658,   724,   796,   876,   963,   1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,
    2272,  2499,  2749,  3024,  3327,  3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,
    9493,  10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};

/* The coder and the decoder each keep one, and keep them equal. */
struct predictor {
    int sample;
    int step;
};

static int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

/* Moves the prediction by one code. A large code widens the next step; a small one narrows it. */
static int16_t follow(struct predictor *p, unsigned code) {
    int size = code & ~SIGN;
    int change = (2 * size + 1) * steps[p->step] / 8;
    p->sample = clamp(code & SIGN ? p->sample - change : p->sample + change, INT16_MIN, INT16_MAX);
    p->step = clamp(p->step + (size < 4 ? -1 : 2 * (size - 3)), 0, LAST_STEP);
    return p->sample;
}

static void encode(const int16_t *sound, size_t count, uint8_t *codes) {
    struct predictor p = {0, 0};
    for (size_t i = 0; i < count; i++) {
        int error = sound[i] - p.sample;
        unsigned code = (error < 0 ? SIGN : 0) | clamp(4 * abs(error) / steps[p.step], 0, 7);
        follow(&p, code);
        codes[i / 2] = i % 2 ? codes[i / 2] | code << 4 : code;
    }
}

static void decode(const uint8_t *codes, size_t count, int16_t *sound) {
    struct predictor p = {0, 0};
    for (size_t i = 0; i < count; i++)
        sound[i] = follow(&p, i % 2 ? codes[i / 2] >> 4 : codes[i / 2] & 15);
}

int main(int argc, char **argv) {
    int seconds = argc > 1 ? atoi(argv[1]) : 2;
    if (seconds < 1 || seconds > 3600) {
        fprintf(stderr, "usage: %s [seconds, from 1 to 3600]\n", argv[0]);
        return 2;
    }
    size_t count = (size_t)seconds * RATE, bytes = (count + 1) / 2;
    int16_t *sound = malloc(count * sizeof *sound), *heard = malloc(count * sizeof *heard);
    uint8_t *codes = malloc(bytes);
    if (!sound || !heard || !codes) {
        perror("malloc");
        return 1;
    }

    double phase = 0;
    for (size_t i = 0; i < count; i++) {
        phase += 2 * M_PI * (220 + 660.0 * i / count) / RATE;
        sound[i] = 12000 * sin(phase);
    }
    encode(sound, count, codes);
    decode(codes, count, heard);

    double signal = 0, noise = 0;
    for (size_t i = 0; i < count; i++) {
        signal += (double)sound[i] * sound[i];
        noise += (double)(sound[i] - heard[i]) * (sound[i] - heard[i]);
    }
    printf("%zu samples in %zu bytes, signal to noise %.1f dB\n", count, bytes, 10 * log10(signal / noise));
    free(sound);
    free(heard);
    free(codes);
    return 0;
}
