#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults.h"

struct shelf shelf;
_Alignas(16) char pool[512];
_Bool truths[4];
unsigned long sum;

static char is_at_fault[1 << 20];

long hidden(long value) { return value; }

static void finish(void) {
    for (int line = 0; line < sizeof is_at_fault; line++)
        if (is_at_fault[line])
            printf("%d ", line);
    printf("sum %lx\n", sum);
    fflush(stdout);
    _exit(0);
}

void fault(int line) {
    is_at_fault[line] = 1;
#ifdef STOPS
    sum = 0;
    finish();
#endif
}

#ifndef REFERENCE
void __ubsan_get_current_report_data(const char **, const char **, const char **, unsigned *, unsigned *, char **);

void __ubsan_on_report(void) {
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    fault(line);
}
#endif

/* Each program has a process of its own, since it may end at its first fault. */
int main(void) {
    memcpy(truths, "\0\1\1\6", 4);
    for (int i = 0; i < sizeof pool; i++)
        pool[i] = i % 7 ? 0 : i;
    for (int i = 0; programs[i]; i++) {
        if (fork() == 0) {
            close(2);
            programs[i]();
            finish();
        }
        int status;
        wait(&status);
        if (status != 0)
            return 1;
    }
}
