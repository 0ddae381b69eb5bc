/* AMD's CLZERO. */
#ifndef _CLZEROINTRIN_H_INCLUDED
#define _CLZEROINTRIN_H_INCLUDED

#pragma weft intrinsics "clzerointrin"

#endif
