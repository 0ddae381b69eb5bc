/* Jumps, threads and their cleanup handlers, and macros that call or declare functions. */
#include <dlfcn.h>
#include <nss.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <threads.h>

#include "check.h"

static int is_blocked(int signal) {
    sigset_t set;
    sigprocmask(SIG_BLOCK, NULL, &set);
    return sigismember(&set, signal);
}

static void jumps(void) {
    jmp_buf plain;
    sigjmp_buf with_mask;
    sigset_t set;
    volatile int visits = 0;
    if (setjmp(plain) < 3) longjmp(plain, ++visits);
    SHOW(visits);

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    for (volatile int saves = 1; saves >= 0; saves--) {
        if (!sigsetjmp(with_mask, saves)) {
            sigprocmask(SIG_BLOCK, &set, NULL);
            siglongjmp(with_mask, 1);
        }
        SHOW(is_blocked(SIGUSR1));
    }
}

static void announce(void *text) { puts(text); }

enum ending { RETURNS, EXITS, IS_CANCELLED };

static void *work(void *ending) {
    pthread_cleanup_push(announce, "outer");
    pthread_cleanup_push_defer_np(announce, "inner");
    if ((long)ending == EXITS) pthread_exit(ending);
    if ((long)ending == IS_CANCELLED) pthread_cancel(pthread_self()), pthread_testcancel();
    pthread_cleanup_pop_restore_np(1);
    pthread_cleanup_pop(0);
    return ending;
}

static void threads(void) {
    for (long ending = RETURNS; ending <= IS_CANCELLED; ending++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, work, (void *)ending);
        int is_self = pthread_equal(thread, pthread_self());
        pthread_join(thread, &result);
        SHOW(result); SHOW(is_self);
    }
    SHOW(thrd_equal(thrd_current(), thrd_current()) != 0);
}

#ifdef NSS_DECLARE_MODULE_FUNCTIONS
NSS_DECLARE_MODULE_FUNCTIONS(own)
enum nss_status _nss_own_endpwent(void) { return NSS_STATUS_SUCCESS; }
#endif

int main(void) {
    jumps();
    threads();
    SHOW(DL_CALL_FCT(hidden, (-4)));
#ifdef NSS_DECLARE_MODULE_FUNCTIONS
    SHOW(_nss_own_endpwent());
#endif
}
