/* The intrinsics that need no vectors: those on general registers, caches and the state of the processor. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED
#include <stddef.h>
#include <clzerointrin.h>
#include <mwaitintrin.h>
#include <mwaitxintrin.h>
#include <popcntintrin.h>

#pragma weft intrinsics "x86gprintrin"

/* Shadow stacks; enclaves, keys and user interrupts; AMD's profiling and its trailing bits. */
#pragma weft unsupported "_get_ssp", "_inc_ssp", "_saveprevssp", "_rstorssp", "_setssbsy", "_clrssbsy", "_wrss", "_wruss"
#pragma weft unsupported "_encls_", "_enclu_", "_enclv_", "_pconfig_", "_hreset", "_clui", "_stui", "_testui", "_senduipi"
#pragma weft unsupported "__lwp", "__llwpcb", "__slwpcb", "__bextri_", "__blc", "__bls", "__t1mskc_", "__tzmsk_"

#define _popcnt32(a) __popcntd(a)
#define _popcnt64(a) __popcntq(a)
#define _bit_scan_forward(a) __builtin_ctz(a)
#define _bit_scan_reverse(a) (31 ^ __builtin_clz(a))
#define _bswap(a) __bswapd(a)
#define _bswap64(a) __bswapq(a)
#define _rotwl(a, n) __rolw(a, n)
#define _rotwr(a, n) __rorw(a, n)
#define _rotl(a, n) __rold(a, n)
#define _rotr(a, n) __rord(a, n)
#define _lrotl(a, n) __rolq(a, n)
#define _lrotr(a, n) __rorq(a, n)
#define _rdtsc() __rdtsc()
#define _rdtscp(p) __rdtscp(p)
#define _rdpmc(counter) __rdpmc(counter)

/* What `_xbegin` gives. */
#define _XBEGIN_STARTED (~0u)
#define _XABORT_EXPLICIT 0x01
#define _XABORT_RETRY 0x02
#define _XABORT_CONFLICT 0x04
#define _XABORT_CAPACITY 0x08
#define _XABORT_DEBUG 0x10
#define _XABORT_NESTED 0x20
#define _XABORT_CODE(status) ((status) >> 24 & 0xff)

/* Programs test these to learn which intrinsics there are, so each is spelled as in GCC. */
#define _ADXINTRIN_H_INCLUDED
#define _BMIINTRIN_H_INCLUDED
#define _BMI2INTRIN_H_INCLUDED
#define _CLDEMOTE_H_INCLUDED
#define _CLFLUSHOPTINTRIN_H_INCLUDED
#define _CLWBINTRIN_H_INCLUDED
#define _ENQCMDINTRIN_H_INCLUDED
#define _FXSRINTRIN_H_INCLUDED
#define _LZCNTINTRIN_H_INCLUDED
#define _MOVDIRINTRIN_H_INCLUDED
#define _PKUINTRIN_H_INCLUDED
#define _RDSEEDINTRIN_H_INCLUDED
#define _RTMINTRIN_H_INCLUDED
#define _SERIALIZE_H_INCLUDED
#define _TSXLDTRKINTRIN_H_INCLUDED
#define _WAITPKG_H_INCLUDED
#define _WBNOINVDINTRIN_H_INCLUDED
#define _XSAVEINTRIN_H_INCLUDED
#define _XSAVECINTRIN_H_INCLUDED
#define _XSAVEOPTINTRIN_H_INCLUDED
#define _XSAVESINTRIN_H_INCLUDED
#define _XTESTINTRIN_H_INCLUDED

#endif
