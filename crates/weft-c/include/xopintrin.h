/* AMD's XOP. */
#ifndef _X86INTRIN_H_INCLUDED
#error "this header is a part of <x86intrin.h>, and must come after it"
#endif

#pragma weft intrinsics "x86intrin"
