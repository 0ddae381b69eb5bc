/* Two threads run one of the functions, one after the other but with nothing that orders them. */
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <stdatomic.h>
#include <string.h>

int counter, other, data, unneeded;
struct wide { long words[5]; } shared, source;
struct { unsigned low : 3, high : 5; } bits;
struct { char one, two; } neighbours;
atomic_int flag;
_Atomic float total;
__int128 widest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void plain(int me) {
    counter = me; // race: plain | Write of size 4
}

void read_and_write(int me) {
    if (me == 0)
        counter = 1;
    else
        other = counter; // race: read_and_write | Read of size 4
}

void aggregate(int me) {
    shared = source; // race: aggregate | Write of size
}

void bit_fields(int me) {
    if (me == 0)
        bits.low = 1;
    else
        bits.high = 2; // race: bit_fields | Write of size
}

void relaxed(int me) {
    if (me == 0)
        data = 1, atomic_store_explicit(&flag, 1, memory_order_relaxed);
    else if (atomic_load_explicit(&flag, memory_order_relaxed))
        other = data; // race: relaxed | Read of size 4
}

volatile int computed_order = memory_order_relaxed;
void computed(int me) {
    if (me == 0)
        data = 1, atomic_store_explicit(&flag, 1, computed_order);
    else if (atomic_load_explicit(&flag, memory_order_acquire))
        other = data; // race: computed | Read of size 4
}

void released(int me) { // silent: released
    int expected = 1;
    if (me == 0)
        data = 1, atomic_fetch_or_explicit(&flag, 1, memory_order_release);
    else if (atomic_compare_exchange_strong_explicit(&flag, &expected, 2, memory_order_acquire, memory_order_relaxed))
        other = data;
}

void locked(int me) { // silent: locked
    pthread_mutex_lock(&lock);
    counter++;
    pthread_mutex_unlock(&lock);
}

void atomics(int me) { // silent: atomics
    total += 1.5f;
    __sync_fetch_and_add(&counter, 1);
    __atomic_fetch_add(&widest, (__int128)1 << 64, __ATOMIC_RELAXED);
    atomic_thread_fence(memory_order_seq_cst);
}

void apart(int me) { // silent: apart
    if (me == 0)
        neighbours.one = 1;
    else
        neighbours.two = 2;
}

/* The second thread never touches `data`, however inviting it is to load it before the loop. */
void speculation(int me) { // silent: speculation
    int sum = 0;
    if (me == 0) {
        data = 1;
        return;
    }
    for (int i = 0; i < 100 * me; i++)
        sum += i == unneeded - 1 ? data++ * 3 : i;
    other = sum;
}

void annotated(int me) { // silent: annotated
    __tsan_acquire(&counter);
    counter++;
    __tsan_release(&counter);
}

__attribute__((no_sanitize_thread)) void exempt(int me) { // silent: exempt
    counter = me;
}

static void (*chosen)(int);
static atomic_int turn;

static void *run(void *me) {
    while (atomic_load_explicit(&turn, memory_order_relaxed) != (long)me)
        continue;
    chosen((long)me);
    atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
    return 0;
}

int main(int count, char **arguments) {
#define RUN(name) if (!strcmp(arguments[1], #name)) chosen = name;
#include "cases.h"
    pthread_t threads[2];
    for (long me = 0; me < 2; me++)
        pthread_create(threads + me, 0, run, (void *)me);
    for (int me = 0; me < 2; me++)
        pthread_join(threads[me], 0);
    return chosen == atomics && (total != 3 || counter != 2 || widest != (__int128)2 << 64);
}
