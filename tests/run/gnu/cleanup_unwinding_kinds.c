// Unwinding runs pushed handlers, cleanup functions of any type, and those whose scopes a jump has entered.
// flags: -fexceptions -pthread
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#ifndef __EXCEPTIONS
#error "glibc's pthread_cleanup_push needs this macro"
#endif

#define OPAQUE __attribute__((noipa))
#define CLEANUP(function) __attribute__((cleanup(function)))

static char trail[64];
static volatile long double one = 1;

OPAQUE void note(void *letter) { strncat(trail, letter, 1); }

struct Large { long words[20]; };
OPAQUE struct Large gives_large(char *letter) { return note(letter), (struct Large){{1, 2, 3}}; }
OPAQUE long double gives_extended(char *letter) { return note(letter), one * one + one; }
OPAQUE void takes_truth(_Bool truth) { note(truth ? "t" : "f"); }
OPAQUE void takes_more(char *letter, ...) { note(letter); }
OPAQUE __attribute__((ms_abi)) void foreign(char *letter) { note(letter); }
OPAQUE __attribute__((ms_abi)) struct Large foreign_large(char *letter) { return gives_large(letter); }
OPAQUE void checks_x87(char *letter) { note(one + one == 2 ? letter : "!"); }

static void *kinds(void *unused) {
    CLEANUP(checks_x87) char last = 'x';
    CLEANUP(gives_large) char a = 'a';
    CLEANUP(gives_extended) char b = '1', c = '2', d = '3', e = '4', f = '5', g = '6', h = '7', i = '8';
    CLEANUP(takes_truth) char j;
    CLEANUP(takes_more) char k = 'k';
    CLEANUP(foreign) char l = 'l';
    CLEANUP(foreign_large) char m = 'm';
    pthread_exit(unused);
}

static void *entered(void *way) {
    CLEANUP(note) char outer = 'o';
    if (way) goto inside;
    return 0;
    {
        CLEANUP(note) char first = '-';
    inside:
        first = 'f';
        switch ((long)way) {
            CLEANUP(note) char second;
        case 1:
            second = 's';
            pthread_exit(0);
        }
    }
    return 0;
}

static void *cancelled(void *unused) {
    pthread_cleanup_push(note, "p");
    CLEANUP(note) char between = 'b';
    pthread_cleanup_push(note, "q");
    pthread_cancel(pthread_self());
    for (;;) pause();
    pthread_cleanup_pop(0);
    pthread_cleanup_pop(0);
    return unused;
}

static int leaves(void *(*body)(void *), const char *expected) {
    pthread_t thread;
    trail[0] = 0;
    return !pthread_create(&thread, 0, body, (void *)1) && !pthread_join(thread, 0) && !strcmp(trail, expected);
}

int main(void) {
    if (!leaves(kinds, "mlkt87654321ax")) return 1;
    if (!leaves(entered, "sfo")) return 2;
    return !leaves(cancelled, "qbp");
}
