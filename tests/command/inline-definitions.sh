# An inline definition with no external one links if every call is inlined, the rare ones too.
cat > table.c <<'END'
#include <string.h>
inline int weigh(const char *word, unsigned length) {
    unsigned sum = length;
    if (length > 8) sum += word[8] * 3;
    if (length > 6) sum ^= word[6] << 2;
    if (length > 5) sum += word[5] * 7;
    if (length > 4) sum ^= word[4] << 5;
    if (length > 3) sum += word[3] * 11;
    if (length > 2) sum ^= word[2] << 7;
    if (length > 1) sum += word[1] * 13;
    return sum % 97 > 3 && !strcmp(word, "weft");
}
int find(int count, char **words) {
    if (__builtin_expect_with_probability(count > 5, 1, 0.001)) return weigh(words[5], count);
    return weigh(words[0], count);
}
END
echo 'int find(int, char **); int main(int count, char **words) { return find(count, words); }' > main.c
quiet weft -O2 table.c main.c -o table
./table

# Where size matters most, the calls stay.
quiet weft -Os -c table.c
nm table.o | grep -q 'U weigh' || die "-Os copied the body"
