/* The ranges of the integer types. The C library's header of this name adds the limits of POSIX; the guard's name
   tells it not to come back for this one. */
#ifndef _GCC_LIMITS_H_
#define _GCC_LIMITS_H_

#if __STDC_HOSTED__ && __has_include_next(<limits.h>)
#include_next <limits.h>
#endif

#ifndef MB_LEN_MAX
#define MB_LEN_MAX 1
#endif

#undef CHAR_BIT
#define CHAR_BIT __CHAR_BIT__
#undef SCHAR_MAX
#define SCHAR_MAX __SCHAR_MAX__
#undef SCHAR_MIN
#define SCHAR_MIN (-__SCHAR_MAX__ - 1)
#undef UCHAR_MAX
#define UCHAR_MAX (__SCHAR_MAX__ * 2 + 1)
#undef SHRT_MAX
#define SHRT_MAX __SHRT_MAX__
#undef SHRT_MIN
#define SHRT_MIN (-__SHRT_MAX__ - 1)
#undef USHRT_MAX
#define USHRT_MAX (__SHRT_MAX__ * 2 + 1)
#undef INT_MAX
#define INT_MAX __INT_MAX__
#undef INT_MIN
#define INT_MIN (-__INT_MAX__ - 1)
#undef UINT_MAX
#define UINT_MAX (__INT_MAX__ * 2U + 1U)
#undef LONG_MAX
#define LONG_MAX __LONG_MAX__
#undef LONG_MIN
#define LONG_MIN (-__LONG_MAX__ - 1)
#undef ULONG_MAX
#define ULONG_MAX (__LONG_MAX__ * 2UL + 1UL)

#undef CHAR_MIN
#undef CHAR_MAX
#ifdef __CHAR_UNSIGNED__
#define CHAR_MIN 0
#define CHAR_MAX UCHAR_MAX
#else
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#endif

#if __STDC_VERSION__ >= 199901L
#undef LLONG_MAX
#define LLONG_MAX __LONG_LONG_MAX__
#undef LLONG_MIN
#define LLONG_MIN (-__LONG_LONG_MAX__ - 1)
#undef ULLONG_MAX
#define ULLONG_MAX (__LONG_LONG_MAX__ * 2ULL + 1ULL)
#endif

#if defined __GNU_LIBRARY__ ? defined __USE_GNU : !defined __STRICT_ANSI__
#undef LONG_LONG_MAX
#define LONG_LONG_MAX __LONG_LONG_MAX__
#undef LONG_LONG_MIN
#define LONG_LONG_MIN (-__LONG_LONG_MAX__ - 1)
#undef ULONG_LONG_MAX
#define ULONG_LONG_MAX (__LONG_LONG_MAX__ * 2ULL + 1ULL)
#endif

#if __STDC_VERSION__ > 201710L
#undef BOOL_WIDTH
#define BOOL_WIDTH 1
#undef CHAR_WIDTH
#define CHAR_WIDTH 8
#undef SCHAR_WIDTH
#define SCHAR_WIDTH 8
#undef UCHAR_WIDTH
#define UCHAR_WIDTH 8
#undef SHRT_WIDTH
#define SHRT_WIDTH 16
#undef USHRT_WIDTH
#define USHRT_WIDTH 16
#undef INT_WIDTH
#define INT_WIDTH 32
#undef UINT_WIDTH
#define UINT_WIDTH 32
#undef LONG_WIDTH
#define LONG_WIDTH 64
#undef ULONG_WIDTH
#define ULONG_WIDTH 64
#undef LLONG_WIDTH
#define LLONG_WIDTH 64
#undef ULLONG_WIDTH
#define ULLONG_WIDTH 64
#undef BOOL_MAX
#define BOOL_MAX 1
#undef BITINT_MAXWIDTH
#define BITINT_MAXWIDTH 65535
#endif

#endif
