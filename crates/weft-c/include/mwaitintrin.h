/* MONITOR and MWAIT. */
#ifndef _MWAITINTRIN_H_INCLUDED
#define _MWAITINTRIN_H_INCLUDED

#pragma weft intrinsics "mwaitintrin"

#endif
