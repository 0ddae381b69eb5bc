// A vector loop gives way to the scalar one where what it supposes is untrue, and reorders floats only by leave.
// flags: -fno-strict-aliasing
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())
#define OPAQUE __attribute__((noipa))

struct buffer {
    unsigned char before[40];
    long length;
    unsigned char *bytes;
};

OPAQUE void halve(struct buffer *buffer) {
    for (long i = 0; i < buffer->length; i++) buffer->bytes[i] >>= 1;
}

// The loop reaches its own bound, and so ends sooner.
static void overwritten_bound(void) {
    struct buffer buffer = {.length = 80, .bytes = buffer.before};
    halve(&buffer);
    CHECK(buffer.length == 40 && buffer.bytes == buffer.before);
}

OPAQUE void mark(unsigned char *bytes, unsigned start, unsigned count) {
    for (unsigned i = 0; i < count; i++) bytes[start + i] += 7;
}

static void wrapping_index(void) {
    const size_t span = (size_t)1 << 32, page = 4096;
    unsigned char *bytes = mmap(0, span + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(bytes != MAP_FAILED);
    CHECK(!mprotect(bytes, page, PROT_READ | PROT_WRITE) && !mprotect(bytes + span - page, page, PROT_READ | PROT_WRITE));
    for (unsigned before = 1; before < 70; before++) mark(bytes, -before, 100);
    CHECK(bytes[span - 1] == (unsigned char)(69 * 7) && bytes[span - 69] == 7 && bytes[98] == 7 && bytes[99] == 0);
}

OPAQUE void running_total(unsigned *total, const unsigned *terms, int count) {
    unsigned sum = 0;
    for (int i = 0; i < count; i++) *total = sum += terms[i];
}

// The total is one of the terms, perhaps the first that is left to the scalar loop.
static void total_among_terms(void) {
    for (int count = 2; count < 40; count++) {
        for (int place = 1; place < count; place++) {
            unsigned terms[40];
            for (int i = 0; i < count; i++) terms[i] = 1;
            running_total(terms + place, terms, count);
            CHECK(terms[place] == (unsigned)(place + count - 1));
        }
    }
}

OPAQUE float least(const float *values, int count) {
    float best = 1;
    for (int i = 0; i < count; i++)
        if (values[i] < best) best = values[i];
    return best;
}

static void first_of_two_zeros(void) {
    for (int first = 0; first < 20; first++) {
        for (int second = first + 1; second < 30; second++) {
            float values[33];
            for (int i = 0; i < 33; i++) values[i] = i % 5 ? 2 : __builtin_nanf("");
            values[first] = second % 2 ? 0.0f : -0.0f;
            values[second] = -values[first];
            float found = least(values, 33);
            CHECK(!memcmp(&found, &values[first], sizeof found));
        }
    }
}

// Small whole numbers give the same sum in any order.
OPAQUE __attribute__((optimize("fast-math"))) float loose_sum(const float *values, int count, float *most) {
    float sum = 0, best = -1;
    for (int i = 0; i < count; i++) {
        if (values[i] > 2) sum -= values[i];
        best = best > values[i] ? best : values[i];
    }
    *most = best;
    return sum;
}

static void reordered_floats(void) {
    float values[200], most;
    int expected = 0;
    for (int count = 1; count <= 200; count++) {
        values[count - 1] = count % 97;
        expected -= count % 97 > 2 ? count % 97 : 0;
        CHECK(loose_sum(values, count, &most) == expected && most == (count < 96 ? count : 96));
    }
}

int main(void) {
    overwritten_bound();
    wrapping_index();
    total_among_terms();
    first_of_two_zeros();
    reordered_floats();
}
