/* Vector operations, from the loop vectorizer and from GNU C. */
#include <stdlib.h>

typedef int Ints __attribute__((vector_size(16)));
typedef unsigned short Shorts __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(16)));

enum { COUNT = 67 };
unsigned char bytes[COUNT], other_bytes[COUNT];
short shorts[COUNT];
int ints[COUNT];
float floats[COUNT];

__attribute__((noinline)) Ints mix(Ints a, Ints b, int shift) {
    Ints product = a * b;
    Ints smaller = a < b;
    return (product >> shift) ^ smaller;
}

__attribute__((noinline)) Shorts shifted(Shorts a, int shift) { return (a << shift) + (a >> 3); }

__attribute__((noinline)) Doubles scaled(Doubles a, Doubles b) { return a / b - a * b; }

__attribute__((noinline)) int distance(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += abs(bytes[i] - other_bytes[i]);
    return sum;
}

__attribute__((noinline)) int dot(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += shorts[i] * shorts[i];
    return sum;
}

__attribute__((noinline)) void convert(int count) {
    for (int i = 0; i < count; i++) ints[i] = bytes[i] * 3 - 100;
    for (int i = 0; i < count; i++) floats[i] = ints[i] * 0.5f;
    for (int i = 0; i < count; i++) shorts[i] = (int)floats[i];
    for (int i = 0; i < count; i++) other_bytes[i] = bytes[i] > 90 ? bytes[i] : 90;
}

int check_lanes(void) {
    volatile int count = COUNT;
    volatile int shift = 2;
    for (int i = 0; i < count; i++) bytes[i] = i * 7;
    convert(count);

    int expected_distance = 0;
    int expected_dot = 0;
    for (volatile int i = 0; i < count; i++) {
        int byte = i * 7 % 256;
        int half = (byte * 3 - 100) / 2;
        expected_distance += byte > 90 ? 0 : 90 - byte;
        expected_dot += half * half;
    }
    Ints mixed = mix((Ints){1, -20, 30, 4}, (Ints){8, 6, 7, -8}, shift);
    Shorts moved = shifted((Shorts){1, 80, 0xffff}, shift);
    Doubles quotient = scaled((Doubles){1, 9}, (Doubles){2, 3});
    return distance(count) == expected_distance && dot(count) == expected_dot
        && mixed[0] == ~2 && mixed[1] == ~-30 && mixed[2] == 52 && mixed[3] == -8
        && moved[0] == 4 && moved[1] == 330 && moved[2] == 0x1ffb
        && quotient[0] == -1.5 && quotient[1] == -24;
}
