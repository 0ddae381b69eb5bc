// An enumeration whose underlying type is `bool` converts as `bool` does.
// flags: -std=c23
#include <assert.h>

enum answer : bool { NO, YES };
static volatile long even = 512;
static volatile float fraction = 0.25;

int main(void) {
    enum answer a = even, b = fraction, c = (enum answer)&even;
    assert(a == YES && b == YES && c == YES && (enum answer)even);
    assert(++a == YES && (b <<= 1) == YES && (c -= 3) == YES);
    _Atomic enum answer shared = YES;
    shared += 1;
    struct { enum answer bit : 1; } packed = {even};
    assert(shared == YES && packed.bit == YES);
}
