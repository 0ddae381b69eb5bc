#include <assert.h>
#include <xmmintrin.h>

#define SAME(a, b) assert(_mm_cvtm64_si64(a) == _mm_cvtm64_si64(b))

int main(void) {
    __m64 a = _mm_setr_pi16(1, -2, 300, 32767), b = _mm_setr_pi16(5, 6, -400, 8);
    SAME(_mm_adds_pi16(a, b), _mm_setr_pi16(6, 4, -100, 32767));
    SAME(_mm_unpackhi_pi16(a, b), _mm_setr_pi16(300, -400, 32767, 8));
    SAME(_mm_packs_pi16(a, b), _mm_setr_pi8(1, -2, 127, 127, 5, 6, -128, 8));
    SAME(_mm_srai_pi16(a, 1), _mm_setr_pi16(0, -1, 150, 16383));
    SAME(_mm_shuffle_pi16(a, 0x1b), _mm_set_pi16(1, -2, 300, 32767));
    __m128 floats = _mm_cvtpi16_ps(a);
    assert(floats[1] == -2 && floats[3] == 32767 && _mm_movemask_pi8(a) == 0x4c);
    SAME(_mm_cvtps_pi16(floats), a);
    _mm_empty();
}
