// A read through a `may_alias` type stays one when its value is cast to the plain type.
#include <assert.h>

typedef int __attribute__((may_alias)) any_int;
typedef _Complex int __attribute__((may_alias)) any_pair;

#define READ_BETWEEN_STORES(name, type, read)                       \
    __attribute__((noipa)) static int name(float *number, type *p) { \
        *number = 1;                                                 \
        int bits = read;                                             \
        *number = 2;                                                 \
        return bits;                                                 \
    }
READ_BETWEEN_STORES(by_cast, any_int, (int)*p)
READ_BETWEEN_STORES(by_choice, any_int, 1 ? *p : 0)
READ_BETWEEN_STORES(by_complex_cast, any_pair, (_Complex int)*p)

int main(void) {
    float numbers[2] = {0};
    void *p = numbers;
    assert(by_cast(p, p) == 0x3f800000 && by_choice(p, p) == 0x3f800000 && by_complex_cast(p, p) == 0x3f800000);
}
