// An operand does the scaling, the offset and the extension.
// asm-count(element): ^(mov|lea|add|sh|imul|ret) <= 2
// asm-count(member): ^(mov|lea|add|sh|imul|ret) <= 3
// asm-count(signed_byte): ^(mov|lea|add|sh|imul|ret) <= 2
struct triple { long a, b, c; };

int element(const int *table, long i) { return table[i + 3]; }
long member(const struct triple *table, long i) { return table[i].c; }
long signed_byte(const signed char *bytes) { return bytes[5]; }
