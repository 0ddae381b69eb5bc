// An intrinsic that Weft lacks is an error, where an implicit declaration would let a probe pass.
#include <x86intrin.h>

void tiles(void) { _tile_release(); } // error: the intrinsic '_tile_release' is not supported
void halves(void) { _mm512_setzero_ph(); } // error: the intrinsic '_mm512_setzero_ph' is not supported
void *address(void) { return _get_ssp; } // error: the intrinsic '_get_ssp' is not supported
__m512h type; // error: unknown type name '__m512h'

// This is how the headers say it.
#pragma weft unsupported "_absent_"
void by_prefix(void) { _absent_function(); } // error: the intrinsic '_absent_function' is not supported
