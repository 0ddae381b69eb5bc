// With AVX no scalar is copied to save it from an instruction, and nothing keeps the encoding of SSE.
// flags: -march=x86-64-v3 -ffp-contract=off
// asm-count: ^[^v].*%xmm <= 0
// asm-count(spread): ^vmov <= 0
// asm-count(convert_all): ^vxorps <= 2
#include <immintrin.h>
#include <stdarg.h>

struct big { long words[9]; };
double outside(double);

double spread(double a, double b) { return (a + b) * (a - b) / (a * b); }

double convert_all(long a, long b, long c) { return (double)a / (double)b + (double)c; }

double spilled(double a, double b) { return outside(a) + outside(b) + a * b; }
double swapped(double a, double b, int n) { while (n--) { double t = a; a = b + 1; b = t; } return a - b; }
double chosen(double a, double b, int c) { return c ? __builtin_fabs(a) : a < b ? -b : __builtin_copysign(a, b); }
float converted(unsigned long a, long double b, double c) { return a + (float)b + (float)c + (unsigned long)c; }
_Float128 quad(_Float128 a, _Float128 *b) { return -a * *b; }
void copied(struct big *to, struct big *from, int byte) { to[0] = *from; __builtin_memset(to + 1, byte, 40); }
__m128i lanes(__m128i a, __m128i b) { return _mm_blendv_epi8(_mm_slli_epi32(a, 3), b, _mm_cmpgt_epi8(a, b)); }
__attribute__((ms_abi)) double foreign(double a) { return outside(a) + a; }

double variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--)
        sum += va_arg(list, double);
    va_end(list);
    return sum;
}
