# Definitions that must keep their order, their sections, and their place in the program.

cat >table.c <<'END'
extern int second;
int early(void) { return second; }
__asm__(".pushsection .table,\"aw\"\n.balign 4\nstart:\n.popsection");
static KEEP int first __attribute__((section(".table"))) = 1;
KEEP int second __attribute__((section(".table"))) = 2;
__asm__(".pushsection .table,\"aw\"\nend:\n.popsection");
KEEP int last(void);
KEEP static int zeros;
KEEP int last(void) { return zeros++; }
KEEP static int more_zeros;
__asm__("in_text: movl $3, %eax; ret");
extern int start[], end[], in_text(void);
int main(void) { return (unsigned long)end - (unsigned long)start != 8 || start[0] != 1 || in_text() != 3; }
END
weft -O0 -g -DKEEP= table.c -o table && ./table
weft -O2 -g -DKEEP= -fno-toplevel-reorder table.c -o table && ./table
weft -O2 '-DKEEP=__attribute__((no_reorder))' table.c -o table && ./table
weft -O2 -DKEEP= -fno-toplevel-reorder --emit-ir table.c -o table.wir
weft -O2 table.wir -o table && ./table

cat >plain.c <<'END'
extern int b;
static int late(void);
int user(void) { return b + late(); }
int a = 1;
static int unused = 3;
int b = 2;
static int late(void) { return 1; }
int main(void) { return 0; }
END
for flags in -O0 '-O2 -fno-toplevel-reorder'; do
    weft $flags -c plain.c
    [ "$(nm -n plain.o | grep -i ' d ' | cut -c20- | xargs)" = 'a unused b' ]
    [ "$(nm -n plain.o | grep -i ' t ' | cut -c20- | xargs)" = 'user late main' ]
done
weft -O2 -c plain.c
[ "$(nm plain.o | grep -c unused)" = 0 ]

cat >retained.c <<'END'
__attribute__((used, retain)) static int kept_data = 1, kept_zeros;
__attribute__((retain, section("tags"))) const int kept_tag = 2;
__attribute__((section("tags"))) const int dropped_tag = 3;
__attribute__((retain)) void kept_function(void) {}
int main(void) { return 0; }
END
weft -O2 -S retained.c
for input in retained.c retained.s '-flto retained.c'; do
    weft -O2 -Wl,--gc-sections $input -o retained
    [ "$(nm retained | grep -c ' kept_')" = 4 ]
    [ "$(nm retained | grep -c dropped_)" = 0 ]
done

cat >flags.c <<'END'
__attribute__((section("pool,\"aw\",@nobits#"))) char bytes[100];
__attribute__((section("unloaded,\"\",@progbits\n#"))) int one = 1;
__attribute__((section(".noinit"))) int untouched;
__attribute__((section(".notes"))) const int note = 1;
END
weft -S flags.c
for input in flags.c flags.s; do
    weft -c $input
    readelf -SW flags.o | tr -s ' ' >sections
    grep -q ' pool NOBITS .* WA ' sections
    grep -q ' unloaded PROGBITS .* 00 0 0 ' sections
    grep -q ' .noinit NOBITS ' sections
    grep -q ' .notes NOTE ' sections
done
echo '__attribute__((section("x,\"aG\",@progbits,group#"))) int x;' >group.c
if weft -c group.c 2>said; then exit 1; fi
has 'is not supported' said
