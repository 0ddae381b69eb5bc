# needs: debugedit
# The paths in debugging information can be rewritten, as package builds do.
mkdir include
echo 'static inline int twice(int x) { return 2 * x; }' >include/twice.h
printf '#include "twice.h"\nint main(void) { __asm__(TEXT); return twice(0); }\n' >main.c
for version in 4 5; do
    for text in '""' '"nop"'; do
        weft -gdwarf-$version -I"$PWD/include" -DTEXT="$text" "$PWD/main.c" -o program
        debugedit -b "$PWD" -d "/usr/src/debug/a-package-whose-name-is-longer-than-the-folder-that-it-was-built-in" -l sources program
        [ "$(grep -c "$PWD" program)" = 0 ]
        grep -qa include/twice.h sources
        readelf --debug-dump=info program | grep -q 'DW_AT_comp_dir.*/usr/src/debug/a-package'
    done
done
