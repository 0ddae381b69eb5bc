// An attribute inside a declarator belongs to the type at its place, or is deferred to the declaration.
// flags: -w
#include <assert.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noipa))
#define A(...) __attribute__((__VA_ARGS__))
static int calls;
static int twice(int x) { return 2 * x; }
static void *nothing(void) { return 0; }

OPAQUE static void (A(noreturn) * stopper(void))(int) { return exit; }
OPAQUE static int (A(const) * doubler(void))(int) { calls++; return twice; }
OPAQUE static int (A(pure) * *doublers(void))(int) { calls++; return 0; }
OPAQUE static void *(A(returns_nonnull) * maker(int some))(void) { return some ? nothing : 0; }
OPAQUE static void *(*A(returns_nonnull) other_maker(int some))(void) { return some ? nothing : 0; }
OPAQUE static int *A(const) * counted(void) { calls++; return 0; }
OPAQUE static int after_parameters(void) [[gnu::const]] { return ++calls; }
OPAQUE static int [[gnu::noreturn]] after_specifiers(void) { return 5; }

// These are deferred to the declaration.
void *A(weak) absent(void);
int (A(weak) also_absent)(void);
int named [[gnu::weak]] (void);
static void *A(constructor) early(void) { calls = 100; return 0; }

OPAQUE A(ms_abi) static long foreign(long a, long b) { return a - b; }
OPAQUE static long (A(ms_abi) * get_foreign(long one))(long, long) { return one == 1 ? foreign : 0; }
OPAQUE static long (*A(ms_abi) get_again(long one))(long, long) { return one == 1 ? foreign : 0; }
static long (A(ms_abi) * table[1])(long, long) = {foreign};

typedef int *int_pointer;
int_pointer to_vector A(vector_size(16));
int (A(aligned(32)) * to_aligned), *A(aligned(32)) * to_aligned_pointer;
_Static_assert(sizeof *to_vector == 16, "");
_Static_assert(__alignof__(to_aligned) == 8 && __alignof__(__typeof__(*to_aligned)) == 32, "");
_Static_assert(__alignof__(to_aligned_pointer) == 8 && __alignof__(__typeof__(*to_aligned_pointer)) == 32, "");

int main(void) {
    assert(calls == 100 && stopper() == exit && after_specifiers() == 5);
    doubler(), doubler(), doublers(), counted(), after_parameters();
    assert(calls == 105);
    assert(!maker(0) && !other_maker(0));
    assert(!absent && !also_absent && !named);
    assert(get_foreign(1)(7, 2) == 5 && get_again(1)(7, 3) == 4 && table[0](9, 1) == 8);
}
