// Over-aligned objects and arguments, dynamic allocation beside stack arguments, and probed pages.
// flags: -fstack-clash-protection -fstack-protector-strong -fcf-protection
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#define OPAQUE __attribute__((noipa))

struct __attribute__((aligned(64))) line { int words[3]; };
struct large { char bytes[1000]; };

OPAQUE int misalignment(const void *pointer, int align) { return (uintptr_t)pointer % align; }
OPAQUE long eighth(long a, long b, long c, long d, long e, long f, long g, long h) { return h; }
OPAQUE int ends(struct large first, int middle, struct large last) { return first.bytes[0] + middle + last.bytes[999]; }

OPAQUE int last_word(int count, ...) {
    va_list list;
    va_start(list, count);
    int word = 0;
    while (count--) word += va_arg(list, struct line).words[2];
    va_end(list);
    return word;
}

OPAQUE int dynamic(int size) {
    _Alignas(128) char fixed[40000];
    char *bytes = __builtin_alloca(size);
    memset(bytes, 7, size);
    return eighth(1, 2, 3, 4, 5, 6, 7, 0) + misalignment(fixed, 128) + misalignment(bytes, 16) + bytes[0] + bytes[size - 1];
}

OPAQUE int one_page(void) {
    char bytes[5000];
    return misalignment(bytes, 1);
}

int main(void) {
    struct line line = {{1, 2, 3}};
    struct large large = {{5, [999] = 9}};
    if (misalignment(&line, 64) || last_word(2, line, line) != 6) return 1;
    if (ends(large, 100, large) != 114) return 2;
    return dynamic(1) != 14 || dynamic(20000) != 14 || one_page();
}
