// flags: -fexcess-precision=16
// Each operation and each constant is rounded to _Float16.
#define CHECK(condition) do { if (!(condition)) __builtin_abort(); } while (0)

volatile _Float16 big = 2048, one = 1, most = 65504, least = 0x1p-24f16;
volatile int odd = 2049;

static const float tenth = 0.1f16;
static const _Float16 sum = 2048.0f16 + 1.0f16 + 1.0f16;
static const _Complex _Float16 quotient = (-5.0f16 + 10.0if16) / (3.0f16 + 4.0if16);

__attribute__((optimize("excess-precision=standard"))) static float precise_sum(void) { return big + one; }

int main(void) {
    CHECK(precise_sum() == 2049);
    CHECK((float)(big + one + one) == 2048 && sum == 2048);
    CHECK(__builtin_isinf(most * most / most) && !(least * least));
    CHECK(big == odd && (float)(one ? odd : big) == 2048);
    CHECK(tenth == 0x1.998p-4f);
    // The nearest float is halfway between two of the type's numbers.
    CHECK(1.00048828125000000001f16 == 0x1.004p0);

    volatile _Complex _Float16 z = 1 + 2i, w = 3 + 4i, infinite = __builtin_complex(__builtin_inff16(), __builtin_inff16());
    CHECK(z * w == -5 + 10i && z * w / w == z && quotient == z && z - w == -2 - 2i);
    w = 1;
    CHECK(__builtin_isinf(__real__(infinite * w)));
}
