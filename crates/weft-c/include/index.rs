// The headers that `src/headers.rs` puts in the binary.
headers! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h" "stddef.h"
    "stdint.h" "stdnoreturn.h" "unwind.h"
    "cet.h" "cpuid.h" "emmintrin.h" "immintrin.h" "mm_malloc.h" "mmintrin.h" "nmmintrin.h" "pmmintrin.h" "popcntintrin.h"
    "smmintrin.h" "tmmintrin.h" "wmmintrin.h" "x86gprintrin.h" "x86intrin.h" "xmmintrin.h"
}
