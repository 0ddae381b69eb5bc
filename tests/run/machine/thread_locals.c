// Every model of thread-local storage finds each thread's own copy.
// flags: -fPIC -pthread
#include <pthread.h>

__thread int general = 1;
static __thread int local[4] = {2, 3};
__thread int initial __attribute__((tls_model("initial-exec"))) = 4;
__thread int direct[4] __attribute__((tls_model("local-exec"))) = {5, 6};
static volatile int one = 1;

static void *add_up(void *sum) {
    *(int *)sum = general++ + local[one]++ + initial++ + direct[one]++ + direct[0]++;
    return 0;
}

int main(void) {
    int first, other, second;
    pthread_t thread;
    add_up(&first);
    if (pthread_create(&thread, 0, add_up, &other) || pthread_join(thread, 0)) return 1;
    add_up(&second);
    return first != 19 || other != 19 || second != 24;
}
