# Files that are made beside the output have GCC's names.
echo 'int main(void) { return 0; }' >m.c
echo 'int x;' >b.c
mkdir o d

# makes FILES FLAG...
makes() {
    files=$1; shift
    quiet weft -fstack-usage "$@"
    [ "$(find . -name '*.su' | LC_ALL=C sort | cut -c3- | xargs)" = "$files" ] || die "$* made $(find . -name '*.su')"
    find . -name '*.su' -delete
}
makes m.su -c m.c
makes o/z.su -c m.c -o o/z.o
makes a-m.su m.c
makes a-m.su m.c -o /dev/null
makes o/a-m.su m.c -o o/a.out
makes o/m.su m.c -o o/m
makes o/p-m.su m.c -o o/p.exe
makes 'o/m-b.su o/m-m.su' m.c b.c -o o/m
makes d/q-m.su -c m.c -dumpdir d/q-
makes d/m.su m.c -dumpdir d/ -o o/p
makes o/n.su -c m.c -dumpbase n -o o/z.o
makes n.su -c m.c -dumpbase n.c -dumpbase-ext .c
makes 'n-b.su n-m.su' -c m.c b.c -dumpbase n
makes o/n-m.su m.c -dumpbase n -o o/p
makes d/n.su m.c -dumpbase n -dumpdir d/ -o o/p
makes d/n.su -c m.c -dumpbase d/n -dumpdir o/
refuses "missing argument to '-dumpdir'" weft -c m.c -dumpdir
