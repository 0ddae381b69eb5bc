/* AMD's FMA4. */
#ifndef _X86INTRIN_H_INCLUDED
#error "this header is a part of <x86intrin.h>, and must come after it"
#endif
#define _FMA4INTRIN_H_INCLUDED

#pragma weft intrinsics "x86intrin"
