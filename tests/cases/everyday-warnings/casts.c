// flags: -Wcast-qual -Wcast-align=strict -Wcast-function-type -Wbad-function-cast -Wwrite-strings
// warnings
struct opaque;
void use(const volatile void *);
int one(int), none(void), old(), many(int, ...), pointer(char *);
double real(void);
void qualifiers(const char *text, volatile int *port, char **list, const char **texts, const int (*rows)[2]) {
    use((char *)text); // warn: cast-qual
    use((const void *)text);
    use((char *)(long)text);
    use((int *)port); // warn: cast-qual
    use((const char **)list); // warn: cast-qual
    use((const char *const *)list);
    use((char **)texts); // warn: cast-qual
    use((void *)texts);
    use((char *)"literal"); // warn: cast-qual
    use((int (*)[2])rows);
    int (*plain)[2] = rows; // warn: discarded-array-qualifiers
    char *mutable = "literal"; // warn: discarded-qualifiers
    char copy[] = "literal";
    use(plain), use(mutable), use(copy);
}
void alignments(char *bytes, void *any, long *longs, struct opaque *opaque) {
    use((int *)bytes); // warn: cast-align
    use((int *)any);
    use((int *)longs);
    use((int *)opaque);
    use((struct opaque *)bytes);
}
void functions(void) {
    use((int (*)(long))one); // warn: cast-function-type
    use((int (*)(unsigned))one);
    use((void (*)(int))one); // warn: cast-function-type
    use((int (*)(int, int))one); // warn: cast-function-type
    use((void (*)(void))one);
    use((int (*)())one);
    use((int (*)(int))old);
    use((int (*)(int))none); // warn: cast-function-type
    use((int (*)(int))many);
    use((int (*)(int, char *))many);
    use((int (*)(void *))pointer);
    one((int)real()); // warn: bad-function-cast
    one((char)none());
    (void)real();
}
