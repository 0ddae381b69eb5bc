/* All the intrinsics that Weft has. AVX and later are not among them. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED
#include <smmintrin.h>
#include <wmmintrin.h>
#include <x86gprintrin.h>
#endif
