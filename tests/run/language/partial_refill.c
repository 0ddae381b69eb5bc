// A buffer that is only partly refilled keeps the rest from the round before.
struct line { char text[200]; };

__attribute__((noipa)) void copy_lines(struct line *restrict out, const char *restrict in, const int *restrict lengths, int count) {
    struct line buffer;
    for (struct line *end = out + count; out != end; out++) {
        __builtin_memcpy(&buffer, in++, *lengths++);
        *out = buffer;
    }
}

int main(void) {
    static struct line lines[2];
    static const char text[201] = "abcdef";
    copy_lines(lines, text, (int[]){200, 2}, 2);
    return __builtin_strcmp(lines[1].text, "bccdef") != 0;
}
