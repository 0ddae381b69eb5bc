// The stack protector stops a function from returning once its buffer has overflowed.
// not interpreted: it overflows a buffer on purpose.
// flags: -fstack-protector
#include <unistd.h>

void __stack_chk_fail(void) { _exit(0); }

__attribute__((noipa)) void fill(volatile char *bytes, int count) {
    while (count--) *bytes++ = 'x';
}

__attribute__((noipa)) void use_buffer(int count) {
    char buffer[16];
    fill(buffer, count);
}

int main(void) {
    use_buffer(40);
    return 1;
}
