// flags: -O2
#include <immintrin.h>
#define FORCED static inline __attribute__((always_inline))
typedef char bytes __attribute__((vector_size(32)));

FORCED unsigned deposit(unsigned x) { return __builtin_ia32_pdep_si(x, 0x55); }
__attribute__((target("bmi2"))) unsigned has(unsigned x) { return deposit(x); }

FORCED int signs(bytes *p) { return __builtin_ia32_pmovmskb256(*p); }
__attribute__((target("avx2"))) int has_wide(bytes *p) { return signs(p); }

FORCED int more_signs(bytes *p) { return __builtin_ia32_pmovmskb256(*p); } // error: needs '-mavx2'
int lacks(bytes *p) { return more_signs(p); }
