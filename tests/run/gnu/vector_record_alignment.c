// _Alignof says no more than a register needs, unless the program had a say in the alignment.
typedef char wide __attribute__((vector_size(64)));

struct plain { wide v; short less __attribute__((aligned(1))); };
struct asked { wide v; short less : 1 __attribute__((aligned(1))); };

_Static_assert(_Alignof(struct plain) == __BIGGEST_ALIGNMENT__ && __alignof__(struct plain) == 64, "");
_Static_assert(_Alignof(struct asked) == 64, "");

int main(void) {}
