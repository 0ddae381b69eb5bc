# Debugging information may be compressed or split off, and names the flags.
# needs: gdb
cat >one.c <<'END'
#define LIMIT 3
struct point { int x, y; };
_Thread_local int own = 4;
static int shared = 6;
int other(int);
static inline int step(struct point p) {
    int sum = p.x + shared++;
    if (sum > 100)
        other(0);
    return other(sum) + sum + p.y + own;
}
int main(int argc, char **argv) {
    int total = 0;
    for (int i = 0; i < LIMIT; i++)
        total += step((struct point){ argc, i });
    return total == 0;
}
END
echo 'int other(int n) { return n; }' >two.c
echo 'int only_data = 9;' >three.c
mkdir out
debugs() {
    gdb -nx -batch -ex 'break other' -ex run -ex 'print n' -ex up -ex 'print own' -ex 'print only_data' -ex 'print p.x' \
        -ex 'print LIMIT' -ex 'print shared' -ex backtrace "$1" >shown 2>&1
    for wanted in '$1 = 7' '$2 = 4' '$3 = 9' '$4 = 1' '$5 = 3' '$6 = 7' 'other (n=7) at two.c:1' 'one.c:10' 'one.c:15'; do
        has "$wanted" shown
    done
}

for flags in -O0 -O2 '-O2 -gdwarf-4' '-O2 -Wa,--64' '-O2 -gdwarf-4 -Wa,--64' '-O2 -gz -ffunction-sections'; do
    quiet weft $flags -g3 -gsplit-dwarf one.c two.c three.c -o out/p
    debugs out/p
    readelf -SW out/p-one.dwo >sections
    has .debug_info.dwo sections
    lacks .rela sections
    lacks point out/p
done
quiet weft -g -O2 -gsplit-dwarf -c one.c -o out/unit.o
readelf --debug-dump=info,follow-links out/unit.o >dump
has out/unit.dwo dump
has point dump
readelf -SW out/unit.o >sections
lacks .dwo sections
quiet weft -g -gsplit-dwarf -gno-split-dwarf -c two.c
quiet weft -g -O2 -gsplit-dwarf -flto -c two.c
[ ! -e two.dwo ]

is_compressed() { readelf -SW "$1" | grep -Eq '\.debug_info .* [A-Z]*C '; }
for flags in -gz '-gz=zlib -Wa,--64'; do
    quiet weft -g3 -O2 $flags -c one.c two.c three.c
    is_compressed one.o
    quiet weft $flags one.o two.o three.o
    is_compressed a.out
    debugs ./a.out
done
weft -g -gz -gz=none -c one.c
if is_compressed one.o; then die '-gz=none compresses'; fi
weft -g -gz=zlib-gnu -c one.c
has .zdebug_info one.o
refuses 'valid values are none, zlib, zlib-gnu' weft -gz=lzma -c one.c

producer() { weft -c two.c "$@" && readelf --debug-dump=info two.o | sed -n 's/.*DW_AT_producer.*: weft [0-9.]*//p'; }
prints ' -g -O2 -fwrapv' producer -g -O2 -fwrapv -DHIDDEN -ffile-prefix-map=a=b
prints ' -g' producer -g -grecord-gcc-switches
prints '' producer -g -O2 -gno-record-gcc-switches
