// XOP's intrinsics are made of AVX's instructions, so a processor without XOP can hold them against their definitions.
#include <assert.h>
#include <stdint.h>
#include <x86intrin.h>

typedef union {
    __m128i all;
    __m128 floats;
    uint8_t u8[16];
    int8_t i8[16];
    int16_t i16[8];
    int32_t i32[4];
    uint32_t u32[4];
    int64_t i64[2];
    uint64_t u64[2];
} lanes;

static __int128 clamp(__int128 x, int bits) {
    __int128 limit = (__int128)1 << (bits - 1);
    return x >= limit ? limit - 1 : x < -limit ? -limit : x;
}

static uint8_t permuted(lanes a, lanes b, uint8_t selector) {
    uint8_t byte = (selector & 16 ? b : a).u8[selector & 15], mirror = 0;
    for (int bit = 0; bit < 8; bit++) mirror |= (byte >> bit & 1) << (7 - bit);
    uint8_t choices[] = {byte, mirror, 0, -(byte >> 7)};
    return selector & 32 ? ~choices[selector >> 6] : choices[selector >> 6];
}

#define EACH(member, vector, expected) do { \
        lanes result = {.all = (__m128i)(vector)}; \
        for (int i = 0; i < sizeof result / sizeof *result.member; i++) \
            assert(result.member[i] == (__typeof__(*result.member))(expected)); \
    } while (0)

__attribute__((target("xop"), noipa)) static void check(lanes a, lanes b, lanes c) {
    EACH(i16, _mm_maccs_epi16(a.all, b.all, c.all), clamp(a.i16[i] * b.i16[i] + c.i16[i], 16));
    EACH(i32, _mm_maccs_epi32(a.all, b.all, c.all), clamp((int64_t)a.i32[i] * b.i32[i] + c.i32[i], 32));
    EACH(i32, _mm_maccd_epi16(a.all, b.all, c.all), a.i16[2 * i + 1] * b.i16[2 * i + 1] + c.u32[i]);
    EACH(i64, _mm_maccshi_epi32(a.all, b.all, c.all), clamp((__int128)a.i32[2 * i + 1] * b.i32[2 * i + 1] + c.i64[i], 64));
    EACH(i32, _mm_maddsd_epi16(a.all, b.all, c.all),
         clamp((int64_t)a.i16[2 * i] * b.i16[2 * i] + a.i16[2 * i + 1] * b.i16[2 * i + 1] + c.i32[i], 32));
    EACH(i32, _mm_haddd_epi8(a.all), a.i8[4 * i] + a.i8[4 * i + 1] + a.i8[4 * i + 2] + a.i8[4 * i + 3]);
    EACH(u64, _mm_haddq_epu32(a.all), (uint64_t)a.u32[2 * i] + a.u32[2 * i + 1]);
    EACH(i16, _mm_hsubw_epi8(a.all), a.i8[2 * i] - a.i8[2 * i + 1]);

    EACH(u64, _mm_roti_epi64(a.all, -24), a.u64[i] >> 24 | a.u64[i] << 40);
    EACH(u8, _mm_rot_epi8(a.all, b.all), (a.u8[i] * 257) << (b.u8[i] & 7) >> 8);
    EACH(i32, _mm_sha_epi32(a.all, b.all),
         b.i8[4 * i] < 0 ? a.i32[i] >> (-b.i8[4 * i] & 31) : a.u32[i] << (b.i8[4 * i] & 31));
    EACH(i64, _mm_comge_epu64(a.all, b.all), -(a.u64[i] >= b.u64[i]));

    EACH(u32, _mm_cmov_si128(a.all, b.all, c.all), a.u32[i] & c.u32[i] | b.u32[i] & ~c.u32[i]);
    EACH(u8, _mm_perm_epi8(a.all, b.all, c.all), permuted(a, b, c.u8[i]));
    EACH(u32, _mm_permute2_ps(a.floats, b.floats, c.all, 2), c.u32[i] & 8 ? 0 : (c.u32[i] & 4 ? b : a).u32[c.u32[i] & 3]);
    assert(_mm_frcz_ps(_mm_set1_ps(-2.75f))[3] == -0.75f);
}

int main(void) {
    if (!__builtin_cpu_supports("avx")) return 0;

    uint64_t state = 1;
    lanes operands[3];
    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < 6; i++) {
            state = state * 6364136223846793005 + 1442695040888963407;
            operands[i / 2].u64[i % 2] = state >> 61 ? state ^ state >> 29 : 0x8000800080008000;
        }
        check(operands[0], operands[1], operands[2]);
    }
}
