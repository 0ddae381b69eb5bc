// `flatten` takes in callees of any size, and theirs, but neither one marked `noinline` nor itself.
// asm-count(flat): call.*(inner|outer) <= 0
// asm-count(flat): call.*apart >= 1
// asm-count(ordinary): call.*outer >= 2
// run
static volatile int sink;
#define TEN(x) x x x x x x x x x x
static void inner(int n) { TEN(TEN(sink += n;)) }
static void outer(int n) { inner(n); TEN(TEN(sink -= n;)) inner(1); }
__attribute__((noinline)) static void apart(void) { sink++; }
static int odd(int n);
static int even(int n) { return n ? odd(n - 1) + sink * 0 : 1; }
static int odd(int n) { return n ? even(n - 1) + sink * 0 : 0; }

__attribute__((flatten, noinline)) int flat(int n) { outer(n); apart(); outer(n); return even(n) + (n > 9 ? flat(1) : 0); }
__attribute__((noinline)) int ordinary(int n) { outer(n); outer(n); return sink; }

int main(void) { return flat(4) != 1 || ordinary(2) != 401; }
