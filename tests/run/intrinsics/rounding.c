// An intrinsic that rounds obeys the mode at its own place, even without -frounding-math.
#include <assert.h>
#include <fenv.h>
#include <xmmintrin.h>

__attribute__((noinline)) static void in_each_mode(__m128 x, int *results, int count) {
    for (int i = 0; i < count; i++) {
        _MM_SET_ROUNDING_MODE(i << 13);
        results[i] = _mm_cvtss_si32(x);
    }
}

__attribute__((noinline)) static int spread(__m128 x, int is_wanted) {
    fesetround(FE_DOWNWARD);
    int low = _mm_cvtss_si32(x);
    fesetround(FE_UPWARD);
    int high = _mm_cvtss_si32(x);
    fesetround(FE_TONEAREST);
    return is_wanted ? high * 10 + low : 0;
}

__attribute__((noinline)) static int is_exact(__m128 x) {
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    int low = _mm_cvtss_si32(x);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    return low == _mm_cvtss_si32(x);
}

__attribute__((noinline)) static int rounded(__m128 x) {
    return _mm_cvtss_si32(x);
}

__attribute__((noipa)) static int spread_of_calls(__m128 x) {
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    int high = rounded(x);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    return high * 10 + rounded(x);
}

int main(void) {
    int results[4];
    in_each_mode(_mm_set_ss(-2.5f), results, 4);
    assert(results[0] == -2 && results[1] == -3 && results[2] == -2 && results[3] == -2);
    assert(spread(_mm_set_ss(2.5f), 1) == 32);
    assert(spread_of_calls(_mm_set_ss(2.5f)) == 32);
    assert(is_exact(_mm_set_ss(2)) && !is_exact(_mm_set_ss(2.5f)));
}
