# The inline functions and function-like macros of glibc's headers do what they do when GCC compiles them.
export LIBC_FATAL_STDERR_=1
for source in "$PROJECT"/tests/glibc/*.c; do
    # Without optimization, the headers ignore _FORTIFY_SOURCE at any level.
    for flags in -O0 '-O0 -D_FORTIFY_SOURCE=2' -O2 '-O2 -D_FORTIFY_SOURCE=2' '-O2 -D_FORTIFY_SOURCE=3 -fexceptions'; do
        for compiler in gcc "weft --verify-each"; do
            $compiler -w -D_GNU_SOURCE -U_FORTIFY_SOURCE $flags "$source" -pthread -lm -o program
            ./program >"${compiler%% *}.out" 2>&1
        done
        [ -s gcc.out ] || die "$source printed nothing"
        diff gcc.out weft.out >difference || die "$source with $flags: $(head -n 12 difference)"
    done
done
