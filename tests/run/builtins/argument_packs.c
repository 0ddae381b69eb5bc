// A pack that goes through several inline functions keeps the arguments that each adds or names.
#include <stdio.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
volatile int yes = 1;

INLINE int count(int bias, ...) { return yes ? bias + __builtin_va_arg_pack_len() : -1; }
INLINE int three_more(int bias, ...) { return count(bias, 'a', 2.0, "c", __builtin_va_arg_pack()); }
INLINE int four_more(int bias, ...) { return three_more(bias, 0L, __builtin_va_arg_pack()); }

INLINE int print(char *text, const char *format, ...) { return sprintf(text, format, 7, __builtin_va_arg_pack()); }
INLINE int print_three(char *text, ...) { return print(text, "%d %.1f %s", 0.5, __builtin_va_arg_pack()); }

int main(void) {
    char text[32];
    print_three(text, "end");
    return count(10) != 10 || three_more(10, 1) != 14 || four_more(10, 1, 2) != 16 || strcmp(text, "7 0.5 end");
}
