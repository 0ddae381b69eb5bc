// `-fpack-struct` is the attribute `packed` on every structure.
// flags: -fpack-struct -w
struct gap { char c; short : 0; char d; };
struct asked { char c; long l __attribute__((aligned(4))); };
#pragma pack(2)
struct unmoved { char c; long l; };
_Static_assert(sizeof(struct gap) == 3 && sizeof(struct asked) == 12 && sizeof(struct unmoved) == 9, "");

int main(void) {}
