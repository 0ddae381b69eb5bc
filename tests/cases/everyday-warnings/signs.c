// flags: -Wsign-compare
// warnings
#include <stdlib.h>
#include <string.h>
enum kind { FIRST, LAST };
struct bits { unsigned three : 3; int four : 4; };
int use(long);
void compared(int i, unsigned u, long l, size_t n, unsigned char c, short s, enum kind k, struct bits b, char *p) {
    const int five = 5;
    use(i < u); // warn: sign-compare
    use(i == u); // warn: sign-compare
    use(l < u);
    use(l < n); // warn: sign-compare
    use(i < sizeof l); // warn: sign-compare
    use(i == sizeof l);
    use(i == 0xffffffff); // warn: sign-compare
    use(i < 5u); // warn: sign-compare
    use(s < 5u); // warn: sign-compare
    use(u == -1); // warn: sign-compare
    use(u < 5);
    use(u < five);
    use(u < five * 2);
    use(c < u);
    use(c + 1 < u); // warn: sign-compare
    use(c + c < u);
    use(c * 4 < u);
    use(c << 8 < u); // warn: sign-compare
    use((c << 8 | c) < u); // warn: sign-compare
    use((i & 7) < u);
    use(i % 7 < u); // warn: sign-compare
    use(i >> 1 < u); // warn: sign-compare
    use(1 << i < u); // warn: sign-compare
    use(i * i < u);
    use((i > 0) < u);
    use((i ? 1 : 2) < u);
    use((i > 0 ? i : 0) < u);
    use((i < 9 ? i : 9) < u); // warn: sign-compare
    use(abs(i) < u);
    use((int)u < u); // warn: sign-compare
    use((int)c < u);
    use((unsigned)i < u);
    use(i < (unsigned)c); // warn: sign-compare
    use(i < k); // warn: sign-compare
    use(i == k); // warn: sign-compare
    use(i < LAST);
    use(b.three < i);
    use(b.three < u);
    use(b.four < u); // warn: sign-compare
    use(p - p + i < strlen(p)); // warn: sign-compare
    use(i < strlen("abc")); // warn: sign-compare
    use(~c == 5); // warn: sign-compare
    use(~c == c); // warn: sign-compare
    use(~c == -5);
    use(0 && i < u);
    use(i ? i : u); // warn: sign-compare
    use(i ? -1 : u); // warn: sign-compare
    use(i ? 1 : u);
    use(i ? i : 1u); // warn: sign-compare
    use(1 ? i : u); // warn: sign-compare
    use(i ? i : l);
    use(i ? c : u);
}
