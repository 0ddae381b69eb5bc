// Parameters that are plain, and those that only begin like one.
typedef int number, row[3], action(void);
typedef void nothing;
#define HAS_TYPE(function, ...) _Static_assert(__builtin_types_compatible_p(__typeof__(function), __VA_ARGS__), "")

void words(unsigned, unsigned char, short int, unsigned long int, long long, long double, long unsigned, int long);
HAS_TYPE(words, void(unsigned int, char unsigned, int short, long unsigned, int long long, double long, unsigned long, long));

void stars(const char *const *restrict a, char const *b, int ***c, int *volatile *d);
HAS_TYPE(stars, void(char const(*const *), const char(*), int(***), int(*volatile *)));

void adjusted(const row a, action b, number c[], number d(void), number (number));
HAS_TYPE(adjusted, void(const int *, int (*)(void), int *, int (*)(void), int (*)(int)));

void none(nothing);
HAS_TYPE(none, void(void));

static int hides(unsigned number, char (*bytes)[number]) { return sizeof *bytes; }
static int is_const(number const a, int *const b) { return _Generic(&a, const int *: 1) + _Generic(&b, int *const *: 1); }

int main(void) { return hides(7, 0) != 7 || is_const(0, 0) != 2; }
