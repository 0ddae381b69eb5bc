/* What a kernel and the driver that runs it agree on. */
typedef unsigned long word;

enum { ARRAYS = 4, MOST_ITERATIONS = 300, SENTINEL = 77 };

/* A kernel may take its pointers and its bound from here in each iteration. */
struct Box {
    void *arrays[ARRAYS];
    int n;
};

/* Iteration `i` touches the elements from `stride * i` to `reach` further on; reversed, `i` is `n - 1 - i`. */
struct Array {
    int size, is_real;
    /* 0 stands for the argument `step`. */
    int stride;
    int reach, is_reversed;
    /* Only the iterations before `k` touch it. */
    int is_guarded;
    int is_restrict;
    void *variable;
};

struct Kernel {
    word seed;
    word (*run)(void *, void *, void *, void *, int n, int k, int step, struct Box *);
    /* 0 if the kernel takes `n`. */
    int fixed_n;
    /* The loop ends when it finds the sentinel in the first array. */
    int stops_at_sentinel;
    struct Array arrays[ARRAYS];
};

word real_bits(double);

#define wrapping(integer) ((__typeof__(_Generic((integer) + 0, long: 0ul, word: 0ul, default: 0u)))(integer))

/* The reference must raise all that the source may, and so must not fold a comparison away. */
#ifdef REFERENCE
#define kept(value) ({ volatile __auto_type copy = (value); copy; })
#else
#define kept(value) (value)
#endif

/* Tables of 256 elements, for loads by a computed index. */
#define FOUR(n) (n) * 37 % 101 - 50, (n) * 11 % 23, (n) % 7 - 3, (n)
#define SIXTEEN(n) FOUR(n), FOUR(n + 1), FOUR(n + 2), FOUR(n + 3)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN(n + 4), SIXTEEN(n + 8), SIXTEEN(n + 12)
#define TABLE {SIXTY_FOUR(0), SIXTY_FOUR(16), SIXTY_FOUR(32), SIXTY_FOUR(48)}
static const signed char byte_table[] = TABLE;
static const int int_table[] = TABLE;
static const long long_table[] = TABLE;
static const float float_table[] = TABLE;
static const double double_table[] = TABLE;
