/* Calls that become `puts`, `fputs`, `putchar` or `fputc` must print the same. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

int main(int one, char **argv) {
    char text[64] = "";
    const char *volatile word = "w%";
    stdout = fmemopen(text, sizeof text, "w");
    printf("line\n"), printf("part"), printf("\xe9"), printf("%s", ""), printf("%%\n"), printf("a\0b\n");
    printf("%s\n", word), printf("%s", word), printf("%s", "%d\n"), printf("%c", 'c' + one);
    fprintf(stdout, "file\n"), fprintf(stdout, "%s", word), fprintf(stdout, "%c", 'x'), fprintf(stdout, "%s\n", word);
    assert(printf("used\n") == 5);
    fflush(stdout);
    assert(strcmp(text, "line\npart\xe9%\naw%\nw%%d\ndfile\nw%xw%\nused\n") == 0);

    volatile float half = -2.5;
    assert(floor(half) == -3 && ceil(half) == -2 && round(half) == -3 && trunc(half) == -2);
}
