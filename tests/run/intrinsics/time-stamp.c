// Each call of a function that reads the time stamp is made, though the function touches only its own variable.
#include <assert.h>
#include <x86intrin.h>

__attribute__((noinline)) static unsigned long long now(void) {
    unsigned processor;
    return __rdtscp(&processor);
}

int main(void) {
    unsigned long long start = now();
    int has_moved = 0;
    for (int attempt = 0; attempt < 100000 && !has_moved; attempt++)
        has_moved = now() != start;
    assert(has_moved);
}
