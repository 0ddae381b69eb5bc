#define _GNU_SOURCE
#include <alloca.h>
#include <assert.h>
#include <string.h>
#include <strings.h>

int main(int argc, char **argv) {
    char text[16];
    assert(memset(text, 0x100 + 'x', sizeof text) == text && text[15] == 'x');
    assert(mempcpy(text, "abcdef", 5 + argc) == text + 6 && memmove(text + 1, text, 4) == text + 1);
    bzero(text + 6, argc);
    assert(strcmp(text, "aabcdf") == 0);
    assert(strcpy(text, "ab\0cd") == text && text[3] == 'c' && text[4] == 'd' && strlen(&"hello"[2]) == 3);
    assert(strcmp("a\x80", "ab") > 0 && strcmp("a", "ab") < 0);

    char *blocks[4];
    for (int i = 0; i < 4; i++) *(blocks[i] = alloca(argc * 100)) = i;
    for (int i = 0; i < 4; i++) assert(*blocks[i] == i);
}
