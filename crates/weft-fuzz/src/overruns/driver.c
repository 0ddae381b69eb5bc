/* Runs each subject with and without its fault. With -DREFERENCE, only without. */
#include "subject.h"
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int chosen, never;
long hide(long number) { return number; }
void touch(const void *pointer) { (void)pointer; }

static const struct Subject *current;
static int is_due;

#ifndef REFERENCE
#include <sanitizer/asan_interface.h>

const char *__asan_default_options(void) { return "detect_leaks=0:detect_stack_use_after_return=1"; }

static int line_of(void *return_address) {
    char text[256] = "";
    __sanitizer_symbolize_pc(return_address, "%l", text, sizeof text);
    return atoi(text);
}

/* Ends the process before the report is printed, which takes long. */
void __asan_on_error(void) {
    const char *kind = __asan_get_report_description();
    int line = line_of(__asan_get_report_pc());
    if (is_due && !strcmp(kind, current->kind) && line == current->line)
        _exit(0);
    dprintf(1, "seed %ld: %s report of %s on line %d\n", current->seed, is_due ? "a wrong" : "a false", kind, line);
    _exit(1);
}

static void expect_report(long (*function)(void)) {
    fflush(stdout);
    if (fork() == 0) {
        is_due = chosen = 1;
        function();
        dprintf(1, "seed %ld: no report of %s on line %d\n", current->seed, current->kind, current->line);
        _exit(1);
    }
    int status;
    if (wait(&status) < 0 || !WIFEXITED(status))
        printf("seed %ld: a crash\n", current->seed);
}
#endif

int main(void) {
    for (current = subjects; current->right; current++) {
        long known = current->right();
        printf("seed %ld: %ld %ld\n", current->seed, known, current->either());
#ifndef REFERENCE
        /* The children inherit the symbolizer's tables. */
        line_of((char *)current->right + 1);
        expect_report(current->wrong);
        expect_report(current->either);
#endif
    }
}
