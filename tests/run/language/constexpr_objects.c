// A `constexpr` object is a constant, and has the storage that it would have without the keyword.
// flags: -std=c23
#include <assert.h>

struct range { int low, high; };
static_assert((constexpr struct range){3, 9}.high == 9);

static void descend(int depth, const void *outer[3]) {
    constexpr struct range named = {1, 2};
    static_assert(named.high + (constexpr short){3} + (constexpr struct range){.high = 4}.high == 9);
    const void *own[3] = {&named, (constexpr char[]){"text"}, &(static constexpr int){1}};
    assert(named.low == 1 && ((const char *)own[1])[depth] == "text"[depth]);
    if (depth == 0) {
        descend(1, own);
    } else {
        assert(own[0] != outer[0] && own[1] != outer[1] && own[2] == outer[2]);
    }
}

static int count(void) { return ++(static thread_local int){10}; }

int main(void) {
    descend(0, nullptr);
    assert(count() == 11 && count() == 12);
}
