// flags: -Wtautological-compare -Wtype-limits -Wbool-compare -Wenum-compare -Wfloat-equal
// warnings
#define SAME(x, y) ((x) == (y))
#define ID(x) x
#define NEGATIVE(x) ((x) < 0) // warn: type-limits
enum colour { RED, GREEN };
enum shape { ROUND, SQUARE };
struct bits { unsigned three : 3; int four : 4; int n[4]; };
int use(int);
void fixed(int i, unsigned u, unsigned char c, signed char s, unsigned short h, struct bits *b, float f, int *p) {
    use(i == i); // warn: tautological-compare
    use(i + 1 > i + 1); // warn: tautological-compare
    use(b->n[i] != b->n[i]); // warn: tautological-compare
    use(b->n[1] != b->n[1]);
    use(p[1] == p[1]); // warn: tautological-compare
    use(p == p); // warn: tautological-compare
    use(SAME(i, i));
    use(ID(i == i));
    use(i == (long)i);
    use(c == c); // warn: tautological-compare
    use(use(1) == use(1));
    use((i & 4) == 1); // warn: tautological-compare
    use((i & 4) == 4);
    use((i | 4) != 3); // warn: tautological-compare
    use((c & 4) == 1); // warn: tautological-compare
    use(u >= 0); // warn: type-limits
    use(u < 0); // warn: type-limits
    use(0 > u); // warn: type-limits
    use(u > 0);
    use(u <= 0);
    use(NEGATIVE(u));
    use(u - 1 < 0); // warn: type-limits
    use(i < 0u); // warn: type-limits
    use(sizeof i >= 0);
    use(c < 0); // warn: type-limits
    use(c >= 0); // warn: type-limits
    use(c > 255); // warn: type-limits
    use(c <= 255); // warn: type-limits
    use(c == 255);
    use(c == -1); // warn: type-limits
    use(s == 200); // warn: type-limits
    use(s == 200u); // warn: type-limits
    use(s < 200u);
    use(h > 70000); // warn: type-limits
    use((int)h < 0); // warn: type-limits
    use((c & 0x80) < 0);
    use(c >> 1 > 255); // warn: type-limits
    use(c + 1 > 256);
    use(u > 0xffffffffL); // warn: type-limits
    use(u > 0xffffffff);
    use(i > 0x7fffffffL); // warn: type-limits
    use(b->three > 7);
    use(b->three > 6);
    use(b->four < -8); // warn: type-limits
    use(0 && u < 0); // warn: type-limits
    use(sizeof(u < 0)); // warn: type-limits
    use(f == 1); // warn: float-equal
    use(f < 1);
    use(!f); // warn: float-equal
}
void kinds(_Bool t, int a, int b, enum colour c, enum shape s, char *p) {
    use(t == 2); // warn: bool-compare
    use(t == 1);
    use(t >= 0); // warn: bool-compare
    use((a < b) > 1); // warn: bool-compare
    use((a < b) == -1); // warn: bool-compare
    use((a && b) > 0);
    use((int)t == 2);
    use(c == s); // warn: enum-compare
    use(c == ROUND); // warn: enum-compare
    use(RED == (ROUND)); // warn: enum-compare
    use(c == RED);
    use(c == (int)ROUND);
    use(c == ROUND + 1);
    use(c >= 0);
    use(p == '\0'); // warn: pointer-compare
    use(p == (char)0); // warn: pointer-compare
    use(p == 0);
    use(*p == '\0');
}
