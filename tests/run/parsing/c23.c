// flags: -std=c23
#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>

enum small : unsigned char { most = 255 };
enum wide { low, high = 1L << 40 };
struct point { int x, y; };
struct point { int x, y; };
constexpr struct point origin = {1, 2};
constexpr int count = origin.y + 1'000;
static_assert(sizeof(enum small) == 1 && sizeof most == 1 && sizeof low == 8 && count == 1002);
static_assert(sizeof(_BitInt(17)) == 4 && sizeof 3uwb == 1 && alignof(bool) == 1 && u8'a' == 0b1100001);

[[nodiscard, gnu::noinline]] static int first(...) {
    va_list list;
    va_start(list);
    auto value = va_arg(list, int);
    va_end(list);
    return value;
}

static bool is_null(void *pointer, [[maybe_unused]] nullptr_t, int) { return pointer == nullptr; }

int main() {
    constexpr int length = 3;
    int fixed[length] = {1}, varying[first(2)] = {};
    typeof_unqual(length) sum;
    unsigned _BitInt(4) nibble = 15;
    if (++nibble != 0 || varying[1] != 0 || !is_null(nullptr, nullptr, 0) || !ckd_add(&sum, 1 << 30, 1 << 30)) return 1;
    switch (fixed[0]) {
    case length - 2:
        [[fallthrough]];
    default:
        int *kept = &(static int){0};
        return *kept;
    end:
    }
}
