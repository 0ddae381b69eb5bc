// flags: -Wconversion -Wdouble-promotion -Wenum-conversion
// warnings
#include <limits.h>
#include <stdio.h>
enum colour { RED };
enum shape { ROUND };
struct bits { unsigned three : 3; int four : 4; } b;
unsigned char c; signed char s; short h; int i; unsigned u; long l; unsigned long n; float f; double d; _Bool t;
enum colour colour; enum shape shape;
void takes(unsigned);
void integers(void) {
    c = i; // warn: conversion
    c = (unsigned char)i;
    c = i & 0x7f;
    c = i & 0x1ff; // warn: conversion
    c = u >> 24; // warn: conversion
    c = u % 16;
    c = u % 10; // warn: conversion
    c = c + 1;
    c += c;
    c += i; // warn: conversion
    c++;
    c = c >> 1;
    c = c << 1;
    c = c << i;
    c = ~c;
    c &= ~4; // warn: sign-conversion
    c |= 1 << i;
    c = c | s; // warn: sign-conversion
    c = i ? c : 1;
    c = i ? i : 1; // warn: conversion
    c = i < 3;
    c = s; // warn: sign-conversion
    c = 255;
    c = -1; // warn: sign-conversion
    c = 256; // warn: overflow
    s = 200; // warn: conversion
    s = 300; // warn: overflow
    s = 0x80u; // warn: sign-conversion
    h = c;
    u = i; // warn: sign-conversion
    u = c;
    u = -1; // warn: sign-conversion
    u = ULONG_MAX; // warn: overflow
    i = u; // warn: sign-conversion
    i = l; // warn: conversion
    i = n; // warn: conversion
    i = sizeof i;
    l = u;
    n = i; // warn: sign-conversion
    n = n + i; // warn: sign-conversion
    n = n * 2;
    n = n & ~7; // warn: sign-conversion
    u = u & i; // warn: sign-conversion
    u = u << i;
    u = i ? i : u; // warn: sign-conversion
    u = c * 2;
    u = c - 1;
    u = u + c * 2;
    t = l;
    takes(i); // warn: sign-conversion
    takes(1);
    b.three = u; // warn: conversion
    b.three = u & 7;
    b.three = 8; // warn: overflow
    b.three = -1; // warn: sign-conversion
    b.three++;
    b.three += 1;
    b.four = 7;
    b.four = 9; // warn: conversion
    b.four = 20; // warn: overflow
    c = b.three;
    colour = shape; // warn: enum-conversion
    colour = ROUND; // warn: enum-conversion
    colour = RED;
    colour = (enum colour)shape;
    colour = i;
    i = colour;
}
void floats(void) {
    i = d; // warn: float-conversion
    i = 2.0;
    i = 2.5; // warn: float-conversion
    i = 1e20; // warn: overflow
    f = d; // warn: float-conversion
    f = 0.5;
    f = 0.1; // warn: float-conversion
    f = i; // warn: conversion
    f = h;
    f = 16777217; // warn: float-conversion
    d = i;
    d = l; // warn: conversion
    d = f;
    f = f * 2.0f;
    f = f * 2.0; // warn: double-promotion|float-conversion
    f = f * 0.1; // warn: double-promotion|float-conversion
    f = f / 3.0; // warn: double-promotion|float-conversion
    f = f * i; // warn: conversion
    d = i ? f : d; // warn: double-promotion
    i = f < 1.5; // warn: double-promotion
    printf("%f", f); // warn: double-promotion
    printf("%f", (double)f);
    i = sizeof(f * 2.0);
}
