// A library function may be a cleanup under its builtin's name.
// flags: -fexceptions -w
#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    static char written[16];
    stdout = fmemopen(written, sizeof written, "w");
    {
        __attribute__((cleanup(__builtin_puts))) char text[] = "done";
    }
    fflush(stdout);
    assert(!strcmp(written, "done\n"));
}
