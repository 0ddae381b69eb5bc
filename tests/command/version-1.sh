# What the first release stored still compiles, links and runs. `tests/stored/version-1/make.sh` made the files.
stored=$PROJECT/tests/stored/version-1
units='lanes conventions features intrinsics cleanups'
texts=$(for unit in $units; do echo "$stored/$unit.wir"; done)
objects=$(for unit in $units; do echo "$stored/$unit.o"; done)

for level in -O0 -O2; do
    quiet weft $level --verify-each $texts "$stored/caller.c" -o from-text
    ./from-text
    quiet weft $level --verify-each "$stored/every-lane.wir" -o every-lane
    ./every-lane | cmp - "$stored/every-lane.expected"
done

# Operations on lanes need no assembler, and are written back as the current version.
quiet weft -O2 --emit-ir "$stored/lanes.wir" -o lanes.wir
prints 'wir 2' head -n 1 lanes.wir
lacks asm lanes.wir
has sum_distances lanes.wir

# A link that fell back on the machine code would warn, or leave its functions global.
quiet weft -O2 -flto -g --verify-each $objects "$stored/caller.c" -o linked
./linked
nm linked >symbols
has "t weigh" symbols

# Each function keeps the features that it had.
disassemble() { objdump -d --disassemble="$1" linked >"$1.s"; has ret "$1.s"; }
disassemble count_bits
has popcnt count_bits.s
disassemble count_bits_by_attribute
has popcnt count_bits_by_attribute.s
disassemble count_bits_plainly
lacks popcnt count_bits_plainly.s

# Instructions keep their lines, and variables their places, also where the migration added or dropped values.
objdump -dl --disassemble=scaled linked >scaled.s
has lanes.c:22 scaled.s
objdump -dl --disassemble=mix linked | grep -B 99 -m 1 pmuludq | grep lanes.c | tail -n 1 >product
has lanes.c:15 product
objdump -dl --disassemble=weigh linked >weigh.s
has conventions.c:4 weigh.s
start=$(sed -n 's/ t weigh$//p' symbols)
readelf --debug-dump=loc linked | grep "$start" >parameters
for register in rcx xmm1 r8 xmm3; do has "($register)" parameters; done

# An object as version 1 stored it. Its machine code fails, so only a link that reads the IR succeeds.
cat >stored <<'END'
weft-lto 1 341cd414
O2 no-bmi no-bmi2 no-lzcnt no-popcnt
wir 1
func @main() -> i32 {
entry:
    ret 0
}
END
cat >old.s <<'END'
    .globl main
main:
    mov $1, %eax
    ret
    .section .weft.ir, "e"
    .incbin "stored"
    .section .note.GNU-stack, ""
END
weft -c old.s
quiet weft -flto old.o -o program
./program
