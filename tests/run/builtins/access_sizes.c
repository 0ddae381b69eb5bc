// The attribute `access` gives a parameter's size to __builtin_dynamic_object_size, and to nothing else.
#include <assert.h>
#include <stddef.h>

#define UNKNOWN ((size_t)-1)
#ifdef __OPTIMIZE__
#define KNOWN(size) (size)
#else
#define KNOWN(size) UNKNOWN
#endif
#define OPAQUE __attribute__((noipa))

__attribute__((access(write_only, 1, 2))) static size_t declared(char *, int);
OPAQUE static size_t declared(char *buffer, int count) { return __builtin_dynamic_object_size(buffer + 1, 1); }

OPAQUE __attribute__((access(read_only, 2, 1), access(none, 3, 4)))
static size_t both(unsigned char count, const int *numbers, void *bytes, size_t size) {
    count = 0;
    return __builtin_dynamic_object_size(size ? bytes : numbers, 0);
}

OPAQUE __attribute__((access(write_only, 1, 2))) static size_t constant(char *buffer, int count) {
    return __builtin_object_size(buffer, 0);
}

OPAQUE __attribute__((access(read_write, 1))) static size_t uncounted(int *number) {
    return __builtin_dynamic_object_size(number, 0);
}

static inline __attribute__((always_inline, access(read_only, 1, 2))) char *given_back(char *buffer, int count) {
    return buffer;
}
OPAQUE static size_t of_result(char *buffer) {
    char *result = given_back(buffer, 2);
    return __builtin_dynamic_object_size(result, 0);
}

int main(void) {
    static int numbers[200];
    char *bytes = (char *)numbers;
    assert(declared(bytes, 5) == KNOWN(4));
    assert(both(200, numbers, bytes, 0) == KNOWN(800));
    assert(both(200, numbers, bytes, 7) == KNOWN(7));
    assert(constant(bytes, 5) == UNKNOWN);
    assert(uncounted(numbers) == UNKNOWN);
    assert(of_result(bytes) == UNKNOWN);
}
