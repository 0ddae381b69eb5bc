// With AVX, `_Alignof` and `_Alignas` know what its registers need, and `alloca` gives that.
#include <assert.h>
#include <stdint.h>

typedef float eight __attribute__((vector_size(32)));
typedef float sixteen __attribute__((vector_size(64)));

static_assert(_Alignof(sixteen) == __BIGGEST_ALIGNMENT__ && __BIGGEST_ALIGNMENT__ == 16, "");

__attribute__((noipa)) static int is_aligned(void *address) { return (uintptr_t)address % 32 == 0; }

__attribute__((target("avx"))) static void with_wide_registers(int size) {
    static_assert(_Alignof(eight) == 32 && _Alignof(sixteen) == 32, "");
    _Alignas(eight) char bytes[3];
    assert(is_aligned(bytes) && is_aligned(__builtin_alloca(size)) && is_aligned(__builtin_alloca(size)));
}

static_assert(_Alignof(eight) == 16, "");

int main(int count, char **arguments) {
    if (__builtin_cpu_supports("avx")) with_wide_registers(count * 16);
}
