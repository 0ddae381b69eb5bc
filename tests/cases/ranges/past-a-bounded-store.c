// run
// A store with a bounded index leaves the bytes beyond its reach alone, whatever their type.
void dead_before(void), dead_after(void);

struct ring { unsigned char head[4], bytes[8], tail[4]; };

__attribute__((noipa)) void apart(struct ring *r, unsigned i) {
    if (r->head[3] < 10 && r->tail[0] < 10) {
        r->bytes[i & 7] = 99;
        r->bytes[i % 5] = 99;
        if (r->head[3] >= 10) dead_before();
        if (r->tail[0] >= 10) dead_after();
    }
}

__attribute__((noipa)) int last(unsigned char *p, unsigned i) {
    p[7] = 1;
    p[i & 7] = 2;
    return p[7];
}

__attribute__((noipa)) int last_byte(short *p, unsigned i) {
    ((char *)p)[9] = 1;
    p[i % 5] = 0x202;
    return ((char *)p)[9];
}

__attribute__((noipa)) int negative(unsigned char *p, int i) {
    p[-2] = 1;
    p[(signed char)(i & 0xfe)] = 2;
    return p[-2];
}

int main(void) {
    struct ring r = {0};
    unsigned char bytes[8];
    short halves[5];
    apart(&r, 7);
    return last(bytes, 7) != 2 || last_byte(halves, 4) != 2 || negative(bytes + 4, -2) != 2;
}
