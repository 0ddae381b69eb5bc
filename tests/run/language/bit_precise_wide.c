// A `_BitInt` of more than 128 bits, wherever an integer may stand.
// flags: -std=gnu23 -w
#include <assert.h>
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

typedef _BitInt(135) s135;
typedef unsigned _BitInt(200) u200;
typedef _BitInt(1100) s1100;
typedef unsigned _BitInt(BITINT_MAXWIDTH) widest;
#define OPAQUE [[gnu::noipa]] static
#define BIT(type, n) ((type)1 << (n))

static_assert(BITINT_MAXWIDTH == 65535 && __BITINT_MAXWIDTH__ == 65535);
static_assert(sizeof(s135) == 24 && alignof(s135) == 8 && sizeof(u200) == 32 && sizeof(widest) == 8192);
static_assert(_Generic(0x8000'0000'0000'0000'0000'0000'0000'0000wb, _BitInt(129): 1));
static_assert(_Generic(340282366920938463463374607431768211456uwb, unsigned _BitInt(129): 1));
static_assert(340282366920938463463374607431768211456uwb == 04000000000000000000000000000000000000000000uwb);
static_assert(_Generic((s135)1 + (unsigned __int128)1, s135: 1) && _Generic((widest)1 + 1.0f, float: 1));
static_assert(BIT(u200, 199) - 1 > BIT(u200, 198) && -BIT(s135, 133) < -BIT(s135, 132) && (u200)-1 + 1 == 0);
enum { small = BIT(u200, 150) >> 148, after };
static_assert(after == 5 && sizeof(char[BIT(u200, 150) / BIT(u200, 147)]) == 8);

static const u200 table[] = {1, BIT(u200, 199), [3 ... 4] = -1, 1e40};
static u200 copied = table[1] + 1;

OPAQUE s135 mix(int a, s135 b, double c, u200 d, int e) { return a + b + (s135)c + (s135)(d >> 190) + e; }

OPAQUE u200 sum(int count, ...) {
    va_list list;
    va_start(list, count);
    u200 total = 0;
    while (count--) total += va_arg(list, u200) * va_arg(list, int);
    va_end(list);
    return total;
}

OPAQUE int classify(s135 value) {
    switch (value) {
    case BIT(s135, 130) + 1: return 1;
    case -BIT(s135, 133) ... -BIT(s135, 127): return 2;
    case BIT(s135, 130): return 3;
    case -1: return 4;
    case (unsigned __int128)-1: return 5;
    }
    switch ((int)value) {
    case BIT(u200, 32) - BIT(u200, 32) + 7: return 6;
    default: return 0;
    }
}

static void padding(void) {
    s135 value;
    memset(&value, 0x41, sizeof value);
    assert(value < 0 && value >> 128 == -63);
    memset(&value, 0xff, sizeof value);
    memset(&value, 0, 17);
    assert(!value && value == 0 && (double)value == 0);

    value = -1;
    __builtin_clear_padding(&value);
    assert(value == -1 && ((unsigned char *)&value)[16] == 0x7f && ((unsigned char *)&value)[23] == 0);
}

struct fields {
    unsigned before : 3;
    u200 few : 2;
    s135 some : 70;
    s1100 many : 300;
    u200 all : 200;
    unsigned after : 5;
};
static const struct fields preset = {5, 2, -BIT(s135, 68), BIT(s1100, 298) + 9, -2, 17};
static s1100 from_field = preset.many + preset.some;
OPAQUE s1100 big(void) { return BIT(s1100, 299) + 1; }

static void bit_fields(void) {
    static_assert(sizeof(struct fields) == 80 && alignof(struct { u200 half : 128; }) == 8);
    assert(preset.before == 5 && preset.few == 2 && preset.some == -BIT(s135, 68) && preset.after == 17);
    assert(preset.all == (u200)-2 && from_field == BIT(s1100, 298) + 9 - BIT(s1100, 68));

    struct fields f = {7, .many = big(), .after = 31};
    assert(f.many == 1 - BIT(s1100, 299) && f.some == 0 && f.all == 0);
    assert((f.few = 7) == 3 && ++f.few == 0 && f.few-- == 0 && f.few == 3);
    assert((f.some = BIT(s135, 69)) == -BIT(s135, 69) && (f.all -= 1) == (u200)-1);
    f.many = 0;
    assert(f.before == 7 && f.few == 3 && f.some == -BIT(s135, 69) && f.all + 1 == 0 && f.after == 31);
    assert(__builtin_add_overflow_p(f.few, 1, f.few) && !__builtin_add_overflow_p(f.all, 1, f.many));

    struct [[gnu::packed]] { char c; u200 plain; char low : 1; u200 odd : 199; } packed = {1, 2, -1, 3};
    packed.odd <<= 197;
    assert(sizeof packed == 58 && packed.odd == BIT(u200, 198) + BIT(u200, 197) && packed.low == -1 && packed.plain == 2);
}

static int cleaned;
static s1100 clean(int *count) { return big() + (cleaned += *count); }

static void statements(void) {
    volatile s1100 seed = big();
    s1100 a = seed, b = a++ * 2;
    assert(b == 2 * seed && --a == seed && (a = b = 3) + 1 == 4);
    assert(seed * 3 + ({ s1100 inner = seed * 5; inner += seed * 7; inner; }) == seed * 15);
    assert((a ?: seed) == 3 && (a - 3 ? a : seed) == seed && (a, b) == 3 && (s1100){seed} == seed);

    int numbers[a + 1];
    numbers[a] = 8;
    assert(sizeof numbers == 16 && *(numbers + a) == 8 && (int *)(u200)numbers == numbers && 1 << a == 8);

    int narrow = 5;
    bool flag = false;
    narrow *= seed;
    flag |= seed - 1;
    a *= 1.5;
    assert(narrow == 5 && flag && a == 4 && flag < b && (s135)(2.5 + 3.0i) == 2 && (_Complex double)a == 4);
}

static void with_cleanup(void) {
    s1100 kept = ({ [[gnu::cleanup(clean)]] int count = 2; big() * 3; });
    assert(kept == big() * 3 && cleaned == 2);
}

static void overflow(void) {
    u200 result;
    int narrow;
    assert(__builtin_mul_overflow(BIT(u200, 100) + 1, BIT(s135, 100), &result) && result == BIT(u200, 100));
    assert(__builtin_sub_overflow(0, 1, &result) && result == (u200)-1);
    assert(!__builtin_add_overflow(big(), 2 - big(), &narrow) && narrow == 2);
}

static void at_the_limit(void) {
    static widest all = -1;
    assert(all + 1 == 0 && all % 7 == 0 && all / (all >> 3) == 8 && all * all == 1);
    assert(__builtin_popcountg(all) == 65535 && __builtin_clzg(all >> 65000) == 65000 && (float)all == __builtin_inff());
}

int main(void) {
    assert(table[2] == 0 && table[4] == (u200)-1 && table[5] == 10000000000000000303786028427003666890752uwb);
    assert(copied == BIT(u200, 199) + 1);
    assert(mix(1, -BIT(s135, 133), 2.5, table[1], 4) == 519 - BIT(s135, 133));
    assert(sum(2, table[1], 1, table[3], 3) == BIT(u200, 199) - 3);
    assert(classify(BIT(s135, 130) + 1) == 1 && classify(-BIT(s135, 130)) == 2 && classify(BIT(s135, 130)) == 3);
    assert(classify(-1) == 4 && classify(BIT(s135, 128) - 1) == 5 && classify(BIT(s135, 130) + 7) == 6);
    assert(classify(1 - BIT(s135, 127)) == 0);
    padding();
    bit_fields();
    statements();
    with_cleanup();
    overflow();
    at_the_limit();
}
