// flags: -D_FORTIFY_SOURCE=2 -w
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct { char name[8]; char rest[32]; } record;
static char small[8];

__attribute__((noipa)) static void write_to(int way, const char *text) {
    switch (way) {
    case 0: memcpy(small, text, strlen(text) + 1); break;
    case 1: strcpy(record.name, text); break;
    case 2: sprintf(small, "%s%.0f", text + 1, 1.0); break;
    case 3: memset(small + 1, 0, strlen(text)); break;
    }
}

int main(void) {
    for (int way = 0; way < 4; way++) {
        write_to(way, "1234567");
#ifdef __OPTIMIZE__
        int status;
        if (fork() == 0) {
            close(STDERR_FILENO);
            write_to(way, "12345678");
            _exit(0);
        }
        assert(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
#endif
    }
    assert(strcmp(record.name, "1234567") == 0);
}
