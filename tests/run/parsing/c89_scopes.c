// Before C99 only braces make a block.
// flags: -std=gnu89
enum { A, B, C, D, E };

int main(void) {
    while (!sizeof(enum { A = 10 })) {}
    for (; !sizeof(struct local { char c[3]; });) (void)sizeof(enum { B = 20 });
    switch (sizeof(enum { C = 30 })) {}
    if (A) (void)sizeof(enum { D = 40 });
    if (A) { (void)sizeof(enum { E = 50 }); }
    return A + B + C + D + E + sizeof(struct local) != 107;
}
