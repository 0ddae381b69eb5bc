# Cleanups, the jump builtins and atomic arithmetic on floats need no assembler. Code without cleanups has no tables.
cat >all.c <<'END'
void work(void), release(int *);
void *buffer[5];
_Atomic long double sum;
__int128 wide;
int swaps(void) { return __sync_bool_compare_and_swap(&wide, 1, 2); }
void cleans(void) { __attribute__((cleanup(release))) int held; work(); }
int saves(void) { __builtin_unwind_init(); return __builtin_setjmp(buffer); }
void jumps(void) { __builtin_longjmp(buffer, 1); }
void adds(void) { sum += 2; }
END
for level in -O0 -O2; do
    weft $level -fexceptions -fcf-protection -mcx16 -S all.c
    lacks '#APP' all.s
    lacks __weft all.s
    has .gcc_except_table all.s
    PATH=/nonexistent "$(command -v weft)" $level -fexceptions -fcf-protection -mcx16 -c all.c
done

cat >none.c <<'END'
void work(void) __attribute__((nothrow)), other(void), release(int *);
void quiet(void) { __attribute__((cleanup(release))) int held; work(); }
void plain(void) { other(); }
END
for level in -O0 -O2; do
    weft $level -fexceptions -S none.c
    lacks personality none.s
    lacks _Unwind_Resume none.s
done

weft -O2 -fexceptions -ffunction-sections -c all.c
readelf -SW all.o >sections
has .gcc_except_table.cleans sections
