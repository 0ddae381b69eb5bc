/* All the intrinsics, AMD's included. */
#ifndef _X86INTRIN_H_INCLUDED
#define _X86INTRIN_H_INCLUDED
#include <immintrin.h>
#include <ammintrin.h>
#include <fma4intrin.h>
#include <xopintrin.h>

/* 3DNow! */
#pragma weft unsupported "_m_"

#endif
