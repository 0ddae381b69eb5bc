# Each `__sync` form of NAND draws one note in a unit, which is never an error.
cat >nand.c <<'END'
static inline int unused(int *p) { return __sync_nand_and_fetch(p, 1); }
int first(int *p) { return __sync_fetch_and_nand(p, 1) + __atomic_nand_fetch(p, 1, __ATOMIC_SEQ_CST); }
int second(int *p) { return __sync_fetch_and_nand_4(p, 1); }
END
weft -Werror -c nand.c 2>said
grep "nand.c:2:.*note: '__sync_fetch_and_nand' changed semantics" said
test "$(grep -c note: said)" = 1

weft -Wno-sync-nand -c nand.c 2>said
test ! -s said
