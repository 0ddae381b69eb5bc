// A loop that is copied for the outcome of a repeated test computes what the plain loop does.

#define OPAQUE __attribute__((noinline, noipa))

// A volatile copy of the tested value makes the twin of each function, in which no outcome can be remembered.
#define BOTH(name, ...) \
    OPAQUE static long name(const int *v, int n, int mode, double limit) { \
        long sum = 0; \
        int state = mode; \
        double least = limit; \
        __VA_ARGS__; \
        return sum + state + (least < 0); \
    } \
    OPAQUE static long name##_twin(const int *v, int n, volatile int mode, volatile double limit) { \
        long sum = 0; \
        volatile int state = mode; \
        volatile double least = limit; \
        __VA_ARGS__; \
        return sum + state + (least < 0); \
    }

static long effects;

OPAQUE static void note(int x) { effects = effects * 31 % 1000003 + x; }

BOTH(invariant, for (int i = 0; i < n; i++) {
    if (mode > 1) note(i);
    sum += v[i];
})

BOTH(skipped_test, for (int i = 0; i < n; i++) {
    if (v[i] & 1) continue;
    if (mode) note(v[i]);
    if (v[i] == 4) break;
    sum += i;
})

BOTH(run_lengths, for (int i = 0; i < n; i++) {
    if (v[i] < 0) {
        if (state > 0) note(state);
        state = 0;
    } else {
        state++;
    }
})

BOTH(two_tests, for (int i = 0; i < n; i++) {
    if (state == 2) note(1);
    if (v[i] == 3) state = v[n - 1], note(2);
    if (state != 2) sum += v[i], note(3);
})

BOTH(floats, for (int i = 0; i < n; i++) {
    if (least == -1.0 || v[i] < least) least = v[i], note(i);
    if (!(limit < 1.0)) note(4);
})

typedef long Function(const int *, int, int, double);

static int differ(Function *one, Function *other) {
    static const int values[] = {2, -1, 3, 0, 6, -5, -1, 3, 8, 2, 4, 7, 2};
    const double limits[] = {-1.0, 0.5, 5.0, __builtin_nan("")};

    for (int n = 0; n <= 13; n++) {
        for (int choice = 0; choice < 16; choice++) {
            effects = 0;
            long result = one(values, n, choice % 4, limits[choice / 4]);
            long first_effects = effects;

            effects = 0;
            if (other(values, n, choice % 4, limits[choice / 4]) != result || effects != first_effects) return 1;
        }
    }
    return 0;
}

int main(void) {
    if (differ(invariant, invariant_twin)) return 1;
    if (differ(skipped_test, skipped_test_twin)) return 2;
    if (differ(run_lengths, run_lengths_twin)) return 3;
    if (differ(two_tests, two_tests_twin)) return 4;
    if (differ(floats, floats_twin)) return 5;
    return 0;
}
