// flags: -std=c23
// A constant object of type _Float16 holds the rounded value, and is a constant itself.
constexpr _Float16 outer = 0.1f16;

int main(void) {
    constexpr _Float16 inner = 0.1f16;
    static float sum = inner + outer;
    static_assert((int)(inner * 100) == 9);
    return sum != 0x1.998p-3f;
}
