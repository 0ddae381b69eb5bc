// `-fpack-struct=N` is the first `#pragma pack`, and also limits bit-fields of width zero.
// flags: -fpack-struct=1
struct gap { char c; int : 0; char d; };
struct asked { char c; long l __attribute__((aligned(4))); };
#pragma pack(2)
struct raised { char c; long l; };
_Static_assert(sizeof(struct gap) == 2 && sizeof(struct asked) == 9 && sizeof(struct raised) == 10, "");

int main(void) {}
