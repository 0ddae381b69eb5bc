// flags: -Wsizeof-pointer-memaccess -Wmemset-elt-size -Wmemset-transposed-args -Wabsolute-value -Wframe-address -Walloca -Wno-stringop-overflow
// warnings
#include <alloca.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
struct s { long a, b; };
void use(long);
int numbers[8];
char small[4], large[16], twin[16];
void sizes(struct s *p, struct s *q, char *text, void *any, struct s **list, int n) {
    memset(p, 0, sizeof p); // warn: sizeof-pointer-memaccess
    memset(p, 0, sizeof *p);
    memset(&p, 0, sizeof p);
    memcpy(any, q, sizeof(q)); // warn: sizeof-pointer-memaccess
    memcpy(p, any, sizeof(struct s *)); // warn: sizeof-pointer-memaccess
    memcpy(list, any, sizeof(struct s *));
    memcpy(any, text, sizeof(void *));
    use(memcmp(p, q, sizeof p)); // warn: sizeof-pointer-memaccess
    bzero(p, sizeof p); // warn: sizeof-pointer-memaccess
    strncpy(text, large, sizeof text); // warn: sizeof-pointer-memaccess
    strncpy(small, large, sizeof large); // warn: sizeof-pointer-memaccess
    strncpy(twin, large, sizeof large);
    snprintf(text, sizeof text, "%d", n); // warn: sizeof-pointer-memaccess
    snprintf(large, sizeof large, "%d", n);
    memset(p, n, 0); // warn: memset-transposed-args
    memset(p, 0, 0);
    memset(p, n, 1 - 1);
    memset(numbers, 0, 8); // warn: memset-elt-size
    memset(numbers, 0, sizeof numbers);
    memset(large, 0, 16);
}
void absolutes(int i, unsigned u, long l, double d, unsigned char c, long double e) {
    use(abs(i));
    use(abs(u)); // warn: absolute-value
    use(abs(c)); // warn: absolute-value
    use(abs(l)); // warn: absolute-value
    use(labs(i));
    use(abs(d)); // warn: absolute-value
    use(fabs(i)); // warn: absolute-value
    use(fabs(d));
    use(fabsf(d)); // warn: absolute-value
    use(fabs(e)); // warn: absolute-value
}
void builtins(int first, int last, ...) {
    va_list list;
    va_start(list, first); // warn: varargs
    va_end(list);
    va_start(list, last);
    va_end(list);
    use((long)__builtin_return_address(0));
    use((long)__builtin_frame_address(1)); // warn: frame-address
    use((long)alloca(last)); // warn: alloca
}
