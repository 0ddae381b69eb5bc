// flags: -Wmisleading-indentation -Wmultistatement-macros -Wempty-body
// warnings
#define TWO use(1); use(2) // warn: multistatement-macros
#define SAFE do { use(1); use(2); } while (0)
#define WHOLE(c) if (c) use(1); use(2)
#define EACH(i) for (i = 0; i < 3; i++) // warn: misleading-indentation
#define CALL(x) use(x)
int use(int);
void indented(int a) {
    if (a) // warn: misleading-indentation
        use(1);
        use(2);
    if (a)
        use(1);
    use(2);
    if (a) use(1); use(2); // warn: misleading-indentation
    use(0); if (a) use(1); use(2);
    while (use(a)) // warn: misleading-indentation
        CALL(1);
        CALL(2);
    for (a = 0; a < 2; a++) // warn: misleading-indentation
	use(1);
        use(2);
    if (a)
        use(1);
    else // warn: misleading-indentation
        use(2);
        use(3);
    if (a)
    use(1);
    use(2);
    if (a)
        use(1);
#if 1
        use(2);
#endif
    while (use(a)); // warn: misleading-indentation
        use(1);
    while (use(a)); // warn: misleading-indentation
    {
        use(1);
    }
    while (use(a));
    use(1);
    EACH(a)
        use(1);
        use(2);
    if (a) // warn: misleading-indentation
        use(1);

        /* A comment changes nothing. */
        use(2);
}
void macros(int a) {
    if (a) TWO;
    if (a) { TWO; }
    if (a) SAFE;
    WHOLE(a);
    while (use(a)) TWO;
    if (a) use(1); else TWO;
    EACH(a) TWO;
}
void empty(int a) {
    if (a); // warn: empty-body
    if (a); else use(1);
    if (a) use(1); else; // warn: empty-body
    if (a) {}
    do; while (use(a)); // warn: empty-body
}
