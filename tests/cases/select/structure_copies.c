// A copy that is only read, or only made to be returned, is not made.
// asm-count(pick): xmm|call <= 0
// asm-count(counting): movups|call <= 0
struct big { long word[30]; };

static inline long word(struct big big, int i) { return big.word[i]; }
long pick(const struct big *big, int i) { return word(*big, i); }

struct big counting(long step) {
    struct big result;
    for (int i = 0; i < 30; i++) result.word[i] = i * step;
    return result;
}
