// Chains far longer than the limit on nesting.
#define TEN(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ \
    __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
#define MANY(...) TEN(TEN(TEN(TEN(__VA_ARGS__ __VA_ARGS__))))

int one = 1;
static inline int sum(void) { return MANY(one +) 0; }
static inline int choice(void) { return MANY(one ? 1 :) 0; }
static inline int ladder(void) { MANY(if (one) return 1; else) return 0; }
_Static_assert(MANY(1 +) 0 == 20000, "folded");

int main(void) { return !one; }
