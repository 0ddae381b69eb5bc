// flags: -Wparentheses -Wlogical-not-parentheses
// warnings
int use(int);
void operators(int a, int b, int c, _Bool t, char *p, char *q) {
    use(a & 4 == 0); // warn: parentheses
    use(a & (4 == 0));
    use(a | b < c); // warn: parentheses
    use(a | b & c); // warn: parentheses
    use(a ^ b + 1); // warn: parentheses
    use(1 << 2 + 3); // warn: parentheses
    use(a << (b + c));
    use(p - q & 3); // warn: parentheses
    use(a || b && c); // warn: parentheses
    use(a || (b && c));
    use(0 && 1 || a); // warn: parentheses
    use(a < b < c); // warn: parentheses
    use(a == b == c); // warn: parentheses
    use((a < b) == c);
    use(!a & b); // warn: parentheses
    use(!a | 4); // warn: parentheses
    use(!a & 1);
    use(!a & !b);
    use(!a & t);
    use(!a == b); // warn: logical-not-parentheses
    use(!a == 1); // warn: logical-not-parentheses
    use(!a == 0);
    use(!a < b); // warn: logical-not-parentheses
    use(!a == !b);
    use(!!a == b);
    use(!t == b);
    use(!a == t);
    use((!a) == b);
    use(!(a < b) == c); // warn: logical-not-parentheses
    use(!p == b); // warn: logical-not-parentheses
    use(a < b ?: c); // warn: parentheses
    use(a ?: c);
}
void conditions(int a, int b) {
    _Bool t;
    if (a = b) use(1); // warn: parentheses
    if ((a = b)) use(1);
    if (a += b) use(1);
    while (a = use(0)) use(1); // warn: parentheses
    for (; a = use(0);) use(1); // warn: parentheses
    t = a = b; // warn: parentheses
    t = (a = b);
    use(t);
}
void elses(int a, int b) {
    if (a) if (b) use(1); else use(2); // warn: dangling-else
    if (a) { if (b) use(1); else use(2); }
    if (a) while (use(0)) if (b) use(1); else use(2); // warn: dangling-else
    if (a) while (use(0)) { if (b) use(1); else use(2); }
    if (a) if (b) use(1); else use(2); else use(3);
    if (a) if (b) use(1);
    if (a) if (b) use(1); else if (a > 1) use(2); // warn: dangling-else
    if (a) use(0); else if (b) if (a > 1) use(1); else use(2); // warn: dangling-else
}
