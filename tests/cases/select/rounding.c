// With SSE4.1 the library's roundings to a whole number are one instruction.
// flags: -msse4.1
// asm-count(down): ^roundsd +\$0x9, >= 1
// asm-count(up): ^roundss +\$0xa, >= 1
// asm-count(toward_zero): ^roundsd +\$0xb,\(%rdi\) >= 1
// asm-count(by_mode): ^roundsd +\$0x4, >= 1
// asm-count(by_mode_quietly): ^roundss +\$0xc, >= 1
// asm-count(away): ^round <= 0
// asm-count(extended): ^round <= 0
// asm-count(older): ^round <= 0
// asm-count(unfused): ^vf <= 0
#include <math.h>

double down(double x) { return floor(x); }
float up(float x) { return ceilf(x); }
double toward_zero(double *x) { return trunc(*x); }
double by_mode(double x) { return rint(x); }
float by_mode_quietly(float x) { return nearbyintf(x); }

double away(double x) { return round(x); }
long double extended(long double x) { return floorl(x); }
__attribute__((target("no-sse4.1"))) double older(double x) { return floor(x); }
double unfused(double x, double y, double z) { return fma(x, y, z); }
