/* AMD's MONITORX and MWAITX. */
#ifndef _MWAITXINTRIN_H_INCLUDED
#define _MWAITXINTRIN_H_INCLUDED

#pragma weft intrinsics "mwaitxintrin"

#endif
