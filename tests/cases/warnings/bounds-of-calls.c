// Lengths that cannot be right, and parameters in a list of declarators.
// flags: -Wall
// warnings
#include <pthread.h>
#include <string.h>

__attribute__((access(write_only, 1, 2))) void fill(char *, int);
void first(void), exchange(int *restrict, int *restrict), four(int a[4]), sized(int n, int a[n]);
void show(const char *);
static const char tag[4] = {'w', 'e', 'f', 't'};
static const char word[4] = "we";
struct job { pthread_t thread; int number; };
void *work(void *);

void negative(void) { char b[4]; fill(b, -1); } // warn: stringop-overflow
void same(int *p) { exchange(p, p); } // warn: restrict
void too_short(void) { int b[2] = {0}; four(b); } // warn: stringop-overflow
void too_few(void) { int b[2] = {0}; sized(3, b); } // warn: stringop-overflow
size_t beyond(void) { return strnlen(tag, 8); } // warn: stringop-overread
void shifted(void) { char b[8]; strcpy(b, "abc"); strcpy(b + 1, b); show(b); } // warn: restrict

size_t within(void) { return strnlen(tag, 4) + strnlen(word, 8); }
void doubled(void) { char b[8]; strcpy(b, "abc"); strcpy(b + 4, b); show(b); }
void enough(void) { int b[4] = {0}; four(b); sized(4, b); }
int start(struct job *job) { return pthread_create(&job->thread, 0, work, job); }
