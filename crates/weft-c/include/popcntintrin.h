/* POPCNT. */
#include <x86gprintrin.h>
