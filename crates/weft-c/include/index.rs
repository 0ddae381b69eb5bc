// The headers that `src/headers.rs` puts in the binary. Those in brackets share the text of one file.
headers! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h" "stddef.h"
    "stdint.h" "stdnoreturn.h" "unwind.h"
    "sanitizer/asan_interface.h" "sanitizer/common_interface_defs.h" "sanitizer/lsan_interface.h"
    "sanitizer/tsan_interface.h"
    "cet.h" "cpuid.h" "gcov.h" "omp.h" "mm_malloc.h" "quadmath.h"
    "ammintrin.h" "avxintrin.h" "avx512fintrin.h" "clzerointrin.h" "emmintrin.h" "immintrin.h" "mmintrin.h"
    "mwaitintrin.h" "mwaitxintrin.h" "nmmintrin.h" "pmmintrin.h" "popcntintrin.h" "smmintrin.h" "tmmintrin.h"
    "wmmintrin.h" "x86gprintrin.h" "fma4intrin.h" "x86intrin.h" "xmmintrin.h" "xopintrin.h";

    "part_of_immintrin.h" [
        "avx2intrin.h" "avx512bitalgintrin.h" "avx512bwintrin.h" "avx512cdintrin.h" "avx512dqintrin.h"
        "avx512ifmaintrin.h" "avx512ifmavlintrin.h" "avx512vbmiintrin.h" "avx512vbmi2intrin.h" "avx512vbmi2vlintrin.h"
        "avx512vbmivlintrin.h" "avx512vlintrin.h" "avx512vlbwintrin.h" "avx512vldqintrin.h" "avx512vnniintrin.h"
        "avx512vnnivlintrin.h" "avx512vpopcntdqintrin.h" "avx512vpopcntdqvlintrin.h" "avxvnniintrin.h" "f16cintrin.h"
        "fmaintrin.h" "gfniintrin.h" "prfchwintrin.h" "shaintrin.h" "vaesintrin.h" "vpclmulqdqintrin.h"
    ]
    "part_of_x86gprintrin.h" [
        "adxintrin.h" "bmi2intrin.h" "bmiintrin.h" "cldemoteintrin.h" "clflushoptintrin.h" "clwbintrin.h"
        "enqcmdintrin.h" "fxsrintrin.h" "ia32intrin.h" "lzcntintrin.h" "movdirintrin.h" "pkuintrin.h" "rdseedintrin.h"
        "rtmintrin.h" "serializeintrin.h" "tsxldtrkintrin.h" "waitpkgintrin.h" "wbnoinvdintrin.h" "xsavecintrin.h"
        "xsaveintrin.h" "xsaveoptintrin.h" "xsavesintrin.h" "xtestintrin.h"
    ]
}
