// Functions with `ms_abi` keep their callers' floats in every kind of frame.
// flags: -fexceptions -fstack-clash-protection
#include <assert.h>
#include <string.h>

#define OPAQUE __attribute__((noipa))
#define FOREIGN __attribute__((ms_abi, noipa))

OPAQUE static double crowd(double a, void *memory) {
    double b = a * 2, c = a * 3, d = a * 5, e = a * 7, f = a * 11, g = a * 13, h = a * 17, i = a * 19;
    for (int n = 0; n < a; n++) b += c, c += d, d += e, e += f, f += g, g += h, h += i, i += b;
    if (memory) memset(memory, 1, 16);
    return b + c + d + e + f + g + h + i;
}

static void release(double *held) { crowd(*held, 0); }

FOREIGN static void early_return(int n) { if (n > 1) crowd(n, 0); }
FOREIGN static void large(int n) { char room[20000]; crowd(n, room); }
FOREIGN static void dynamic(int n) { char room[n * 16]; crowd(n, room); }
FOREIGN static void overaligned(int n) { _Alignas(64) char room[64]; crowd(n, room); }
FOREIGN __attribute__((force_align_arg_pointer)) static void realigned(int n) { crowd(n, 0); }
FOREIGN static void cleans_up(int n) { __attribute__((cleanup(release))) double held = n; crowd(n, 0); }

OPAQUE static double across(void (__attribute__((ms_abi)) *callee)(int), double step) {
    double a = step, b = 2 * step, c = 3 * step;
    for (int n = 1; n <= 3; n++) callee(n), a += step, b += a, c += b;
    return a + b + c;
}

int main(void) {
    void (__attribute__((ms_abi)) *all[])(int) = {early_return, large, dynamic, overaligned, realigned, cleans_up};
    for (unsigned at = 0; at < sizeof all / sizeof *all; at++) assert(across(all[at], 1) == 40);
}
