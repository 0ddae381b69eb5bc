// A product is fused into its sums where GCC fuses it.
// flags: -mfma
// asm-count(plain): ^vfmadd...sd >= 1
// asm-count(plain): ^v <= 1
// asm-count(less): ^vfmsub...ss >= 1
// asm-count(from): ^vfnmadd...sd >= 1
// asm-count(negated): ^vfnmsub...sd >= 1
// asm-count(negated): ^v <= 1
// asm-count(shared): ^vf >= 2
// asm-count(shared): ^vmul <= 0
// asm-count(in_memory): ^vfmadd...sd +\( >= 1
// asm-count(in_memory): ^v <= 1
// asm-count(addend_in_memory): ^vfmadd213sd +\( >= 1
// asm-count(lanes): ^vfnmadd...ps >= 1
// asm-count(negated_lanes): ^vfnmsub...ps >= 1
// asm-count(called): ^vfmsub...sd >= 1
// asm-count(escapes): ^vf <= 0
// asm-count(doubled): ^vf <= 0
// asm-count(extended): ^vf <= 0
// asm-count(by_attribute): ^vf <= 0
// asm-count(by_pragma): ^vf <= 0
// asm-count(after_pragma): ^vf >= 1
// asm-count(inlines_strict): ^vf <= 0
// asm-count(inlines_integers): ^vf >= 1
typedef float floats __attribute__((vector_size(16)));

double plain(double a, double b, double c) { return a * b + c; }
float less(float a, float b, float c) { return a * b - c; }
double from(double a, double b, double c) { return c - a * b; }
double negated(double a, double b, double c) { return -(a * b) - c; }
double shared(double a, double b, double c, double d) { return (a * b + c) / (a * b - d); }
double in_memory(double a, double *b, double c) { return *b * a + c; }
double addend_in_memory(double a, double b, double *c) { return a * b + *c; }
floats lanes(floats a, floats b, floats c) { return c - a * b; }
floats negated_lanes(floats a, floats b, floats c) { return -(a * b) - c; }
double called(double a, double b, double c) { return __builtin_fma(a, b, -c); }

double escapes(double a, double b, double c, double *product) { return (*product = a * b) + c; }
double doubled(double a, double b) { return a * b + a * b; }
long double extended(long double a, long double b, long double c) { return a * b + c; }

__attribute__((optimize("-ffp-contract=off"))) double by_attribute(double a, double b, double c) { return a * b + c; }

#pragma STDC FP_CONTRACT OFF
double by_pragma(double a, double b, double c) { return a * b + c; }
static inline __attribute__((always_inline)) double strict(double a, double b) { return a * b; }
static inline __attribute__((always_inline)) int next(int n) { return n + 1; }
#pragma STDC FP_CONTRACT DEFAULT

double after_pragma(double a, double b, double c) { return a * b + c; }
double inlines_strict(double a, double b, double c) { return strict(a, b) + c; }
double inlines_integers(double a, int b, double c) { return a * next(b) + c; }
