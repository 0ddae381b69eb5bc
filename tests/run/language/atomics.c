#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 20000 };

static _Atomic int counter;
static _Atomic double total;
static _Atomic(long *) cursor;
static long guarded, synced;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static _Thread_local int own = 5;

static void *work(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        counter++, total += 0.5, cursor++, own++;
        __sync_fetch_and_add(&synced, 1);
        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) {}
        guarded++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
    }
    assert(own == 5 + ROUNDS);
    return unused;
}

int main(void) {
    static long space[2 * ROUNDS];
    pthread_t other;
    cursor = space;
    assert(pthread_create(&other, 0, work, 0) == 0);
    work(0);
    pthread_join(other, 0);
    assert(counter == 2 * ROUNDS && total == ROUNDS && cursor == space + 2 * ROUNDS);
    assert(guarded == 2 * ROUNDS && synced == 2 * ROUNDS);

    _Atomic unsigned char small = 200;
    assert((small += 100) == 44 && (small *= 2) == 88 && small-- == 88 && (small ^= 7) == 80);
    unsigned char expected = 1;
    assert(!atomic_compare_exchange_strong(&small, &expected, 2) && expected == 80);
    assert(atomic_compare_exchange_strong(&small, &expected, 2) && atomic_exchange(&small, 3) == 2);

    struct pair { short a, b; } plain = {1, 2};
    _Atomic struct pair both;
    both = plain;
    plain = atomic_exchange(&both, ((struct pair){3, 4}));
    assert(plain.b == 2 && (plain = both).a == 3);

    int bits = 6;
    assert(__atomic_nand_fetch(&bits, 3, __ATOMIC_RELAXED) == ~2 && __sync_val_compare_and_swap(&bits, ~2, 1) == ~2);
    assert(__sync_or_and_fetch(&bits, 4) == 5 && !__sync_bool_compare_and_swap(&bits, 0, 1));
}
