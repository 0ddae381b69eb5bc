/* Touches the parts of a C library that lean hardest on its compiler. */
#include <assert.h>
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Thread_local int mine = 1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total;
static sigjmp_buf back;

static void *work(void *unused) {
    for (int i = 0; i < 10000; i++) {
        pthread_mutex_lock(&lock);
        total += mine++;
        free(realloc(malloc(i), 2 * i + 1));
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void leave(int number) { siglongjmp(back, number); }
static int by_byte(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }

int main(void) {
    char text[80];
    snprintf(text, sizeof text, "%.20Lf %a %5s %lld", strtold("0.1", 0), 0.75, "ab", -1LL << 40);
    assert(!strcmp(text, "0.10000000000000000000 0x1.8p-1    ab -1099511627776"));
    strftime(text, sizeof text, "%F %T", gmtime(&(time_t){1000000000}));
    assert(!strcmp(text, "2001-09-09 01:46:40"));
    qsort(strcpy(text, "compiler"), 8, 1, by_byte);
    assert(!strcmp(text, "ceilmopr"));

    for (double x = 0.01; x < 50; x *= 1.1) {
        assert(fabs(hypot(sin(x), cos(x)) - 1) < 1e-15 && fabsl(logl(expl(x)) - x) < 1e-17);
        assert(fabs(pow(cbrt(x), 3) / x - 1) < 1e-14 && fabs(tgamma(x + 1) / tgamma(x) / x - 1) < 1e-13);
    }
    assert(cabs(cexp(I * acos(-1)) + 1) < 1e-15 && csqrt(-4) == 2 * I && fma(0.1, 10, -1) == 0x1p-54);
    fesetround(FE_UPWARD);
    assert(rint(2.1) == 3 && lrintl(2.1) == 3 && nearbyintf(-2.9) == -2);
    fesetround(FE_TONEAREST);
    feclearexcept(FE_ALL_EXCEPT);
    assert(isinf(exp(1000)) && fetestexcept(FE_OVERFLOW) && isnan(log(-1)) && fetestexcept(FE_INVALID));

    regex_t pattern;
    regmatch_t match[2];
    assert(!regcomp(&pattern, "a(b+|c)d", REG_EXTENDED) && !regexec(&pattern, "xabbd", 2, match, 0));
    assert(match[1].rm_so == 2 && match[1].rm_eo == 4);

    pthread_t threads[3];
    for (int i = 0; i < 3; i++) assert(!pthread_create(&threads[i], 0, work, 0));
    for (int i = 0; i < 3; i++) assert(!pthread_join(threads[i], 0));
    assert(total == 3 * 50005000L && mine == 1);

    signal(SIGUSR1, leave);
    if (!sigsetjmp(back, 1)) raise(SIGUSR1), abort();
    puts("ok");
}
