# A comparison's mask is truncated by packing alone. Other lanes are first cut to size, because packing saturates.
cat >in.c <<'END'
typedef int ints __attribute__((vector_size(32)));
typedef short shorts __attribute__((vector_size(16)));
typedef short wide __attribute__((vector_size(32)));
typedef signed char bytes __attribute__((vector_size(16)));
shorts from_ints(ints *a, ints *b) { return __builtin_convertvector(*a OP *b, shorts); }
bytes from_shorts(wide *a, wide *b) { return __builtin_convertvector(*a OP *b, bytes); }
END
weft -O2 -S in.c '-DOP=<' -o masks.s
has packssdw masks.s
has packsswb masks.s
lacks psrad masks.s

weft -O2 -S in.c -DOP=+ -o sums.s
has psrad sums.s
lacks packsswb sums.s
