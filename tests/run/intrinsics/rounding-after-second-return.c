// An intrinsic that rounds is computed again after a second return, which may come with another rounding mode.
#include <assert.h>
#include <xmmintrin.h>

static void *buffer[5];

__attribute__((noipa)) static void come_back_rounding_up(void) {
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    __builtin_longjmp(buffer, 1);
}

__attribute__((noipa)) static int growth(void) {
    volatile int nearest = _mm_cvtss_si32((__m128){2.25f});
    int is_back = __builtin_setjmp(buffer);
    int current = _mm_cvtss_si32((__m128){2.25f});
    if (!is_back)
        come_back_rounding_up();
    return current - nearest;
}

int main(void) {
    assert(growth() == 1);
}
