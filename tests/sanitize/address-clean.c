/* Right programs, which must draw no report and leave no poison behind. */
#include <alloca.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#define APART __attribute__((noinline, noipa))
#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

APART static long hide(long number) { return number; }
APART static void fill(void *start, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((volatile char *)start)[i] = 1;
}
#define FILL(object) fill(&(object), sizeof(object))

/* The stack below the caller's frame. */
APART __attribute__((no_sanitize_address)) static void check_stack(void) {
    char below[16384];
    CHECK(!__asan_region_is_poisoned(below, sizeof below));
}

/* The older name of the same attribute. */
APART __attribute__((no_address_safety_analysis)) static void check_unguarded(void) {
    char own[5];
    CHECK(!__asan_region_is_poisoned(own, sizeof own + 1));
}

static inline __attribute__((always_inline)) int inlined(int parameter) {
    char own[5];
    FILL(parameter), FILL(own);
    return own[4];
}

APART static void scopes(void) {
    for (int round = 0; round < 3; round++) {
        if (hide(round))
            goto inside;
        {
            char skipped[700];
        inside:
            FILL(skipped);
        }
        switch (hide(round)) {
            long early;
        case 0: {
            short nested[3];
        case 1:
            FILL(nested);
        }
        default:
            FILL(early);
        }
        void *volatile target = &&computed;
        goto *target;
        {
            int far[3];
        computed:
            FILL(far);
        }
        fill((int[]){1, 2, 3}, 12);
        CHECK(inlined(round) == 1);
    }

    /* A jump back within a block does not end its variables. */
    {
        int *earlier = 0;
    again:
        if (earlier) {
            FILL(*earlier);
            return;
        }
        int later;
        earlier = &later;
        goto again;
    }
}

static void clean_up(int *variable) { FILL(*variable); }
APART static void cleanups(void) {
    for (int i = 0; i < 4; i++) {
        int guarded __attribute__((cleanup(clean_up))) = i;
        if (hide(i) == 1)
            continue;
        if (hide(i) == 2)
            break;
    }
}

APART static long many(int count, ...) {
    va_list list;
    long sum = 0;
    va_start(list, count);
    while (count--)
        sum += va_arg(list, long);
    va_end(list);
    return sum;
}

APART static void dynamic(void) {
    for (int size = 0; size < 70; size += 7) {
        char text[size + 1] __attribute__((aligned(64)));
        FILL(text);
        CHECK((size_t)text % 64 == 0 && many(8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L) == 36);
    }
    check_stack();
    fill(alloca(hide(33)), 33);
}

APART static void aligned(void) {
    char line[3] __attribute__((aligned(64))), page[5] __attribute__((aligned(256)));
    FILL(line), FILL(page);
    CHECK(hide((long)line) % 64 == 0 && hide((long)page) % 256 == 0);
}

static jmp_buf back;
static void *built_in_back[5];
APART static void descend(int depth, int is_built_in) {
    char frame[40];
    FILL(frame);
    if (depth > 0)
        descend(depth - 1, is_built_in);
    else if (is_built_in)
        __builtin_longjmp(built_in_back, 1);
    else
        longjmp(back, 1);
    FILL(frame);
}

APART static void jumps(void) {
    static int rounds;
    setjmp(back);
    {
        int reentered[4];
        FILL(reentered);
    }
    if (rounds++ < 2)
        descend(5, 0);
    check_stack();
    if (!__builtin_setjmp(built_in_back))
        descend(5, 1);
}

static void *leaving_thread(void *unused) {
    int guarded __attribute__((cleanup(clean_up))) = 0;
    pthread_exit(unused);
}

/* Only the start of a node is allocated, and a search ends before its array does. */
struct node { long key; struct node *left, *right; };
APART static long leftmost(struct node *node, long key) {
    long last = 0;
    while (node)
        last = node->key, node = key < node->key ? node->left : node->right;
    return last;
}

APART static long find(const char *text, long most) {
    long at = 0;
    while (at < most && text[at] != 'x')
        at++;
    return at;
}

APART static int odd_ones(const int *numbers, int count) {
    int sum = 0;
    for (int i = 0; i < count; i += 2)
        sum += numbers[i];
    return sum;
}

struct small { char a, b, c; short d; };
APART static int members(struct small *p) { return p->a + p->b + p->c + p->d; }

APART static void heap(void) {
    struct node *half = calloc(1, 16);
    half->key = 5;
    CHECK(leftmost(half, 1) == 5);
    char *text = strdup("abcx");
    CHECK(find(text, 1000) == 3);
    int *numbers = calloc(63, sizeof(int));
    CHECK(odd_ones(numbers, 63) == 0);
    struct small *three = calloc(3, sizeof *three);
    CHECK(members(three) + members(three + 1) + members(three + 2) == 0);
    free(half), free(text), free(numbers), free(three);
    __lsan_ignore_object(malloc(hide(1)));
}

APART __attribute__((target("avx2"))) static void masked(void) {
    int *three = calloc(3, sizeof(int));
    __m256i mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(hide(3)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    _mm256_maskstore_epi32(three, mask, _mm256_maskload_epi32(three, mask));
    free(three);
}

/* These get no redzones. */
__attribute__((section("listed"), used)) static int first_listed = 1;
__attribute__((section("listed"), used)) static int second_listed = 2;
extern int __start_listed[], __stop_listed[];
__attribute__((common)) int shared[3];
__thread int own[3];
int weak_one[3] __attribute__((weak));

static void globals(void) {
    CHECK(__stop_listed - __start_listed == 2 && __start_listed[0] + __start_listed[1] == 3);
    FILL(shared), FILL(own), FILL(weak_one);
    own[hide(2)]++;
    CHECK(__asan_address_is_poisoned(weak_one + 3));
}

APART static void exact_copies(void) {
    char first[5], second[5];
    CHECK(stpcpy(first, "four" + hide(0)) == first + 4);
    __builtin___memcpy_chk(second, first, hide(5), sizeof second);
    __builtin___memset_chk(first + 5, 0, hide(0), 0);
    CHECK(!strcmp(first, second));
}

int main(void) {
    void (*parts[])(void) = {scopes, cleanups, dynamic, aligned, jumps, heap, globals, exact_copies, check_unguarded};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        parts[i]();
        check_stack();
    }
    if (__builtin_cpu_supports("avx2"))
        masked();

    pthread_t thread;
    return pthread_create(&thread, 0, leaving_thread, 0) || pthread_join(thread, 0);
}
