// flags: -std=gnu23 -fopenmp
typedef _BitInt(200) wide;
constexpr wide BIG = (wide)1 << 190;

_BitInt(65536) too_wide; // error: larger than 'BITINT_MAXWIDTH'
_Complex unsigned _BitInt(200) pair; // error: a complex '_BitInt' of more than 128 bits is not supported
double mixed(wide w) { return w + 1i; } // error: a complex '_BitInt' of more than 128 bits is not supported
int imaginary = 0x100000000000000000000000000000000wbi; // error: a complex '_BitInt' of more than 128 bits is not supported
typedef wide vector __attribute__((vector_size(64))); // error: invalid vector type
enum { large = BIG }; // error: enumerator value outside the range
char array[BIG]; // error: size of array 'array' is too large
char negative[-BIG]; // error: size of array 'negative' is negative
struct { wide field : 201; } record; // error: exceeds its type
wide quotient = BIG / 0; // error: initializer element is not constant
wide load(wide *p) { return __atomic_load_n(p, 0); } // error: is incompatible with argument 1
int zeros(wide w) { return __builtin_clzg(w); } // error: has signed type
int signs(unsigned u) { return __builtin_clrsbg(u); } // error: has unsigned type
int ones(bool b) { return __builtin_popcountg(b); } // error: has boolean type
void twice(wide w) { switch (w) { case BIG + 1: case BIG ... BIG + 2:; } } // error: duplicate (or overlapping) case value

wide sum = BIG * 512; // warning: results in '-803469022129495137770981046170581301261101496891396417650688'
_BitInt(150) cut = BIG + 3; // warning: from '1569275433846670190958947355801916604025588861116008628227' to '3'
wide shifted = BIG << 200; // warning: left shift count >= width of type

void loop(void) {
#pragma omp for
    for (wide i = 0; i < 10; i++) {} // error: more than 128 bits is not supported
}
