/* The intrinsics on general registers: POPCNT, LZCNT, BMI, BMI2, CRC32, rotates, carries and the time stamp. */
#ifndef _X86GPRINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED
#include <weft_intrinsics.h>

#define __WEFT_BITS(T, name, text) __WEFT_INLINE T name(T __a) { return __WEFT_ASM1(T, "r", T, "r", text, __a); }
#define __WEFT_BITS2(T, B, name, text) \
    __WEFT_INLINE T name(T __a, B __b) { \
        __asm__(text " %2, %1, %0" : "=r"(__a) : "r"(__a), "r"((T)__b)); \
        return __a; \
    }
#define __WEFT_FORMULA(T, name, formula) \
    __WEFT_INLINE T _##name(T __a) { return formula; } \
    __WEFT_INLINE T __##name(T __a) { return formula; }
#define __WEFT_WORD(T, u) \
    __WEFT_BITS(T, _lzcnt_##u, "lzcnt") __WEFT_BITS(T, _tzcnt_##u, "tzcnt") __WEFT_BITS(T, __tzcnt_##u, "tzcnt") \
    __WEFT_FORMULA(T, blsi_##u, __a & -__a) __WEFT_FORMULA(T, blsr_##u, __a & (__a - 1)) \
    __WEFT_FORMULA(T, blsmsk_##u, __a ^ (__a - 1)) \
    __WEFT_BITS2(T, T, __bextr_##u, "bextr") __WEFT_BITS2(T, T, _bzhi_##u, "bzhi") \
    __WEFT_BITS2(T, T, _pdep_##u, "pdep") __WEFT_BITS2(T, T, _pext_##u, "pext") \
    __WEFT_INLINE T __andn_##u(T __a, T __b) { return ~__a & __b; } \
    __WEFT_INLINE T _andn_##u(T __a, T __b) { return ~__a & __b; } \
    __WEFT_INLINE T _bextr_##u(T __a, unsigned int __start, unsigned int __length) { \
        return __bextr_##u(__a, (__start & 255) | (__length & 255) << 8); \
    } \
    __WEFT_INLINE T _mulx_##u(T __a, T __b, T *__high) { \
        *__high = (T)((__uint128_t)__a * __b >> 8 * sizeof(T)); \
        return __a * __b; \
    } \
    __WEFT_INLINE unsigned char _addcarry_##u(unsigned char __carry, T __a, T __b, T *__sum) { \
        int __first = __builtin_add_overflow(__a, __b, &__a); \
        return (unsigned char)(__first | __builtin_add_overflow(__a, (T)(__carry != 0), __sum)); \
    } \
    __WEFT_INLINE unsigned char _subborrow_##u(unsigned char __borrow, T __a, T __b, T *__difference) { \
        int __first = __builtin_sub_overflow(__a, __b, &__a); \
        return (unsigned char)(__first | __builtin_sub_overflow(__a, (T)(__borrow != 0), __difference)); \
    }
__WEFT_WORD(unsigned int, u32)
__WEFT_WORD(unsigned long long, u64)
__WEFT_BITS(unsigned short, __lzcnt16, "lzcnt")
__WEFT_BITS(unsigned short, __tzcnt_u16, "tzcnt")
#define _tzcnt_u16 __tzcnt_u16
#define __lzcnt32 _lzcnt_u32
#define __lzcnt64 _lzcnt_u64

__WEFT_INLINE int _mm_popcnt_u32(unsigned int __a) { return __WEFT_ASM1(int, "r", unsigned int, "r", "popcnt", __a); }
__WEFT_INLINE long long _mm_popcnt_u64(unsigned long long __a) {
    return __WEFT_ASM1(long long, "r", unsigned long long, "r", "popcnt", __a);
}
#define _popcnt32(a) __builtin_popcount(a)
#define _popcnt64(a) __builtin_popcountll(a)
#define _bit_scan_forward(a) __builtin_ctz(a)
#define _bit_scan_reverse(a) (31 ^ __builtin_clz(a))
#define _bswap(a) ((int)__builtin_bswap32(a))
#define _bswap64(a) ((long long)__builtin_bswap64(a))
#define __bsfd(a) __builtin_ctz(a)
#define __bsfq(a) __builtin_ctzll(a)
#define __bsrd(a) (31 ^ __builtin_clz(a))
#define __bsrq(a) (63 ^ __builtin_clzll(a))
#define __bswapd _bswap
#define __bswapq _bswap64
#define __popcntd _popcnt32
#define __popcntq _popcnt64
#define __pause() __builtin_ia32_pause()
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64

#define __WEFT_CRC(T, A, u, text) \
    __WEFT_INLINE T _mm_crc32_##u(T __crc, A __a) { \
        __asm__(text " %1, %0" : "+r"(__crc) : "r"(__a)); \
        return __crc; \
    }
__WEFT_CRC(unsigned int, unsigned char, u8, "crc32b")
__WEFT_CRC(unsigned int, unsigned short, u16, "crc32w")
__WEFT_CRC(unsigned int, unsigned int, u32, "crc32l")
__WEFT_CRC(unsigned long long, unsigned long long, u64, "crc32q")
#define __crc32b _mm_crc32_u8
#define __crc32w _mm_crc32_u16
#define __crc32d _mm_crc32_u32
#define __crc32q _mm_crc32_u64

#define __WEFT_ROTATE(T, size, last) \
    __WEFT_INLINE T __rol##size(T __a, int __n) { return (T)(__a << (__n & last) | __a >> (-(unsigned)__n & last)); } \
    __WEFT_INLINE T __ror##size(T __a, int __n) { return (T)(__a >> (__n & last) | __a << (-(unsigned)__n & last)); }
__WEFT_ROTATE(unsigned char, b, 7)
__WEFT_ROTATE(unsigned short, w, 15)
__WEFT_ROTATE(unsigned int, d, 31)
__WEFT_ROTATE(unsigned long long, q, 63)
#define _rotwl(a, n) __rolw(a, n)
#define _rotwr(a, n) __rorw(a, n)
#define _rotl(a, n) __rold(a, n)
#define _rotr(a, n) __rord(a, n)
#define _lrotl(a, n) __rolq(a, n)
#define _lrotr(a, n) __rorq(a, n)

__WEFT_INLINE unsigned long long __rdtsc(void) { return __builtin_ia32_rdtsc(); }
__WEFT_INLINE unsigned long long __rdtscp(unsigned int *__processor) {
    unsigned long long __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return __high << 32 | __low;
}
#define _rdtsc() __rdtsc()
#define _rdtscp(p) __rdtscp(p)

#endif
