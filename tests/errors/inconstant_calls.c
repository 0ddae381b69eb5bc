int past_end = __builtin_memcmp("ab", "ab", 9); // error: initializer element is not constant
char changing[] = "text";
long length = __builtin_strlen(changing); // error: initializer element is not constant
extern int maybe __attribute__((weak));
_Static_assert((_Bool)&maybe, ""); // error: expression in static assertion is not constant
void automatic(void) { int local; static int *address = &local; } // error: initializer element is not constant
