//! The headers that belong to the compiler and not to the C library. They live inside the binary.

macro_rules! headers {
    ($($name:literal)*) => {
        /// The text of a shipped header, by the name between the angle brackets.
        pub fn find(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some(include_str!(concat!("../include/", $name))),)*
                _ => None,
            }
        }
    };
}

headers! {
    "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h" "stddef.h"
    "stdint.h" "stdnoreturn.h" "unwind.h"
    "cet.h" "cpuid.h" "emmintrin.h" "immintrin.h" "mm_malloc.h" "mmintrin.h" "nmmintrin.h" "pmmintrin.h" "popcntintrin.h"
    "smmintrin.h" "tmmintrin.h" "weft_intrinsics.h" "wmmintrin.h" "x86gprintrin.h" "x86intrin.h" "xmmintrin.h"
}
