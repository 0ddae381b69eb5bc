// A call through a pointer may return twice also in a function that is optimized while its unit is not.
#pragma GCC optimize("O2")
#include "setjmp_through_pointer.c"
