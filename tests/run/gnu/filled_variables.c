// flags: -ftrivial-auto-var-init=zero -w
#include <assert.h>
#include <string.h>

__attribute__((noipa)) static void soil(void *memory, size_t size) { memset(memory, 0x55, size); }
__attribute__((noipa)) static int is_zero(const void *memory, size_t size) {
    return !*(const char *)memory && !memcmp(memory, (const char *)memory + 1, size - 1);
}

int main(void) {
    for (int n = 20; n < 23; n++) {
        char fixed[100], varying[n];
        struct { char c; long l; } padded = {0, n / 100};
        double number;
        int *pointer;
        assert(is_zero(fixed, 100) && is_zero(varying, n) && is_zero(&padded, 16) && number == 0 && !pointer);
        soil(fixed, 100), soil(varying, n), soil(&padded, 16), number = n, pointer = &n;
    }
}
