// A chain in a constant expression may be longer than the limit on nesting.
#define TEN(x) x x x x x x x x x x
#define MANY(x) TEN(TEN(TEN(TEN(x x))))

char bytes[20001];
char *last = bytes MANY(+1);
long number = (long)bytes MANY(+1 - 1);
_Static_assert(bytes MANY(&&bytes), "");

int main(void) { return last != &bytes[20000] || number != (long)bytes; }
