// flags: -D_FORTIFY_SOURCE=2 -w
// A function that is not optimized still meets the headers' wrappers, whose dead branches call what exists nowhere.
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

__attribute__((optimize("O0"))) static int reads_nothing(int flags, int count) {
    char buffer[16];
    int constant = open("/dev/null", O_RDONLY), variable = open("/dev/null", flags);
    memset(buffer, 0, sizeof buffer);
    return read(constant, buffer, sizeof buffer) == 0 && read(variable, buffer, count) == 0;
}

int main(void) { return !reads_nothing(O_RDONLY, 4); }
