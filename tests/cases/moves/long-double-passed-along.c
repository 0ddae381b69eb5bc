// A long double that is only carried round a loop, chosen or passed on does not visit the x87 stack.
// asm-count: ^f <= 0
void take(long double, long double);
void pause(void);
void pass_later(const long double *a, const long double *b) {
    long double x = *a, y = *b;
    pause();
    take(y, x);
}
void choose(long double *to, long double x, long double y, int which) { *to = which ? x : y; }
void last_marked(long double *to, const long double *from, const int *marks, int count) {
    long double last = 0;
    for (int i = 0; i < count; i++)
        if (marks[i]) last = from[i];
    *to = last;
}
