/* AMD's SSE4A. */
#ifndef _AMMINTRIN_H_INCLUDED
#define _AMMINTRIN_H_INCLUDED
#include <pmmintrin.h>

#pragma weft intrinsics "ammintrin"

#endif
