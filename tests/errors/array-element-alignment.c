// Every element of an array must be aligned, which a typedef can rule out.

typedef int spaced __attribute__((aligned(16)));
typedef struct { char bytes[24]; } uneven __attribute__((aligned(16)));
typedef struct { char bytes[32]; } even __attribute__((aligned(16)));

spaced small[2]; // error: alignment of array elements is greater than element size
uneven large[2]; // error: size of array element is not a multiple of its alignment
even fine[2];
