// Atomic updates of a wide `_BitInt` carry through all its limbs in one step.
// not interpreted: it needs threads and libatomic.
// flags: -std=c23 -latomic -pthread
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef _BitInt(135) wide;
#define START (((wide)1 << 128) - 1000)

static _Atomic wide counter = START;

static void *count(void *) {
    for (int i = 0; i < 1000; i++) {
        counter++;
        atomic_fetch_add(&counter, 2);
    }
    return nullptr;
}

int main(void) {
    pthread_t thread;
    assert(pthread_create(&thread, nullptr, count, nullptr) == 0);
    count(nullptr);
    pthread_join(thread, nullptr);
    assert(counter == START + 6000 && atomic_exchange(&counter, -1) == START + 6000);

    wide expected = 0;
    assert(!atomic_compare_exchange_strong(&counter, &expected, 5) && expected == -1);
    assert(atomic_compare_exchange_strong(&counter, &expected, 5) && (counter <<= 130) == (wide)5 << 130);

    // An update succeeds whatever the padding holds, and its arithmetic wraps.
    wide plain;
    memset(&plain, 0xff, sizeof plain);
    ((char *)&plain)[16] = 0x3f;
    assert(__atomic_add_fetch(&plain, 1, __ATOMIC_RELAXED) >> 133 == -2);
    assert(__atomic_fetch_nand(&plain, 1, __ATOMIC_SEQ_CST) < 0 && plain == -1);

    _Atomic int narrow = 1;
    assert((narrow += START) == -999);
}
