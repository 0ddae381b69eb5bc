/* The text of each header that adds only functions to <immintrin.h>. `index.rs` has their names. */
#ifndef _IMMINTRIN_H_INCLUDED
#error "this header is a part of <immintrin.h>, and must come after it"
#endif

#pragma weft intrinsics "immintrin"
