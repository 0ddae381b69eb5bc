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
