// With -mcx16, the __sync builtins work on 16 bytes without libatomic.
// flags: -mcx16 -pthread
#include <pthread.h>

#if !__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16
#error the flag defines the macro
#endif

typedef unsigned __int128 wide;
static const wide both = (wide)1 << 64 | 1;
static wide counter;

static void *count(void *unused) {
    for (int round = 0; round < 50000; round++) __sync_fetch_and_add(&counter, both);
    return unused;
}

int main(void) {
    wide x = both;
    if (__sync_bool_compare_and_swap(&x, 1, 0) || x != both) return 1;
    if (__sync_val_compare_and_swap(&x, both, 6 * both) != both || x != 6 * both) return 2;
    if (__sync_sub_and_fetch(&x, both) != 5 * both || __sync_fetch_and_or(&x, 2 * both) != 5 * both) return 3;
    if (__sync_xor_and_fetch(&x, both) != 6 * both || __sync_and_and_fetch(&x, 3 * both) != 2 * both) return 4;
    if (__sync_fetch_and_nand(&x, 7 * both) != 2 * both || __sync_lock_test_and_set(&x, both) != ~(2 * both)) return 5;
    __sync_lock_release(&x);

    pthread_t other;
    if (x || pthread_create(&other, 0, count, 0)) return 6;
    count(0);
    return pthread_join(other, 0) || counter != 100000 * both;
}
