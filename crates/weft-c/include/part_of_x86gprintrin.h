/* The text of each header that adds only functions to <x86gprintrin.h>. `index.rs` has their names. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#error "this header is a part of <x86gprintrin.h>, and must come after it"
#endif

#pragma weft intrinsics "x86gprintrin"
