// A copy reads what has just been stored in pieces of the same size, so that the processor can forward them.
// asm-count(built): xmm <= 0
// asm-count(passed_on): ^movups >= 2
struct triple { long x, y, z; };
void take(struct triple);

void built(long x, long y, long z) {
    take((struct triple){x, y, z});
    take((struct triple){z, x, y});
}

void passed_on(struct triple *triple, long *other) {
    *other = 1;
    take(*triple);
}
