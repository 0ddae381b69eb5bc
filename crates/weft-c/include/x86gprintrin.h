/* The intrinsics on general registers: POPCNT, LZCNT, BMI, BMI2, CRC32, rotates, carries and the time stamp. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED
#include <popcntintrin.h>

#pragma weft intrinsics "x86gprintrin"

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

#endif
