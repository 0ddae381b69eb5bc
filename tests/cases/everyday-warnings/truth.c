// flags: -Wint-in-bool-context -Wbool-operation -Wlogical-op
// warnings
#define PICK(x) ((x) ? 2 : 3)
#define BIT(n) (1 << (n)) // warn: int-in-bool-context
#define MASK 4
int use(int);
void numbers(int a, int b, unsigned u, double d, _Bool t) {
    if (a * b) use(1); // warn: int-in-bool-context
    if (d * 2) use(1); // warn: int-in-bool-context
    if (a * b != 0) use(1);
    if (a << 2) use(1); // warn: int-in-bool-context
    if (BIT(a)) use(1);
    if (u << 2) use(1);
    if (1 << 2) use(1);
    if (2 * 3) use(1);
    use(!(a * b)); // warn: int-in-bool-context
    use(a && -(a * b)); // warn: int-in-bool-context
    if (a ? 2 : 3) use(1); // warn: int-in-bool-context
    if (a ? b : 3) use(1); // warn: int-in-bool-context
    if (a ? 1 : 0) use(1);
    if (PICK(a)) use(1);
    t = a * b; // warn: int-in-bool-context
    t = (_Bool)(a << 1); // warn: int-in-bool-context
    use(~t); // warn: bool-operation
    use(~(a < b)); // warn: bool-operation
    use(~(int)t);
    use(~a);
    t++; // warn: bool-operation
    --t; // warn: bool-operation
}
void logic(int a, int b, char *p) {
    use(a && 4); // warn: logical-op
    use(a && MASK); // warn: logical-op
    use(a && 1);
    use(a < b && 4);
    use(a < 0 && a > 5); // warn: logical-op
    use(a > 0 && a < 5);
    use(a != 1 || a != 2); // warn: logical-op
    use(a == 1 && a == 2); // warn: logical-op
    use(a == 1 || a == 2);
    use(a == 1 || a == 1); // warn: logical-op
    use(a && a); // warn: logical-op
    use(a && !a); // warn: logical-op
    use(a < 0 && b > 5);
    use(*p == 'a' && *p == 'b'); // warn: logical-op
    use(*p++ == 'a' && *p++ == 'b');
}
