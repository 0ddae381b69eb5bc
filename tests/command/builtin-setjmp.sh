# A buffer that one compiler's `__builtin_setjmp` fills can be used by the other's `__builtin_longjmp`.
cat >save.c <<'END'
void leave(void **);
int main(int count, char **arguments) {
    void *words[5];
    int stage = count;
    if (__builtin_setjmp(words)) return stage != count + 1;
    stage++;
    leave(words);
    return 2;
}
END
cat >leave.c <<'END'
void leave(void **words) { __builtin_longjmp(words, 1); }
void leave_too(void **words) { __builtin_longjmp(words, 1); }
END
for protection in none full; do
    weft -O2 -fcf-protection=$protection -c save.c
    gcc -O2 -fcf-protection=$protection save.o leave.c -o saved-here
    ./saved-here
    weft -O2 -fcf-protection=$protection -c leave.c
    gcc -O2 -fcf-protection=$protection save.c leave.o -o left-here
    ./left-here
done

# The jump may be inlined into the function that it leads to.
sed s/leave/other/ leave.c >other.c
weft -O2 -flto save.c leave.c other.c -o joined
./joined
