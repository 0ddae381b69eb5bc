// Buffers with separate lifetimes share their room in the frame; those that are in use together do not.
// asm-count(in_turn): ^sub \$0x1[0-9a-f]{3},%rsp >= 1
// asm-count(together): ^sub \$0x2[0-9a-f]{3},%rsp >= 1
void use(char *);

void in_turn(int which) {
    if (which) {
        char first[4096];
        use(first);
    } else {
        char second[4096];
        use(second);
    }
    char third[4096];
    use(third);
}

void together(void) {
    char outer[4096];
    use(outer);
    char inner[4096];
    use(inner);
}
