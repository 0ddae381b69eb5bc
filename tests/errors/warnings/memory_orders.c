#include <stdatomic.h>

int wrong(atomic_int *counter, int *plain, char *flag) {
    atomic_store_explicit(counter, 1, memory_order_acquire); // warning: 'memory_order_acquire' for an atomic store
    __atomic_clear(flag, __ATOMIC_CONSUME); // warning: 'memory_order_consume' for an atomic store
    __atomic_fetch_add(plain, 1, 9); // warning: invalid memory model 9
    __atomic_compare_exchange_n(plain, plain + 1, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELEASE); // warning: for the failure
    __atomic_compare_exchange_n(plain, plain + 1, 1, 0, __ATOMIC_RELAXED, __ATOMIC_ACQUIRE); // warning: cannot be stronger
    return __atomic_load_n(plain, __ATOMIC_RELEASE); // warning: 'memory_order_release' for an atomic load
}

int right(int *plain, int order) {
    __atomic_store_n(plain, 1, order);
    __atomic_compare_exchange_n(plain, plain + 1, 1, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
    __sync_lock_test_and_set(plain, 1);
    __sync_lock_release(plain);
    return 1 ? __atomic_load_n(plain, __ATOMIC_CONSUME) : __atomic_load_n(plain, __ATOMIC_RELEASE);
}
