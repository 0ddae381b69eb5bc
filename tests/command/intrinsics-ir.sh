# Intrinsics in the IR: the verifier holds them against the table, and the interpreter runs those with a meaning.

# body LINES: a module whose main runs them, in unit.wir.
body() { printf 'wir 2\ndata @x align 16 = size 32\nfunc @main() -> i32 {\nentry:\n%b\n}\n' "$1" >unit.wir; }

body '%v = splat.i32x4 i32 1\n%r = intrinsic _mm_movemask_epi8(%v)\nret %r'
refuses 'intrinsic cannot take' weft -c unit.wir
body '%r = intrinsic _mm_movemask_epi8(<1>, i32 2)\nret %r'
refuses 'intrinsic cannot take' weft -c unit.wir
body 'intrinsic __builtin_ia32_pause()\nret 0'
refuses 'intrinsic cannot take' weft -c unit.wir
body '%r = intrinsic _mm_add_epi8(<1>, <2>)\nret 0'
refuses 'written as its formula' weft -c unit.wir
body '%r = intrinsic _mm_crc32_u32(1, 2)\nret %r'
refuses "needs '-mcrc32'" weft -O0 --passes= -c unit.wir

# One by its formula, and one by its computation.
body '%v = intrinsic _mm_srli_si128(<-1>, 14)\n%m = intrinsic _mm_movemask_epi8(%v)\n%r = sub %m, 3\nret %r'
weft --interpret unit.wir

# says TEXT: the interpreter stops with that.
says() { ! weft --interpret unit.wir 2>said || die "it ran to the end"; has "$1" said; }
body '%r = effect_intrinsic __builtin_ia32_rdtsc()\nret 0'
says __builtin_ia32_rdtsc
body '%v = load.i64x2 aligned @x[8]\nret 0'
says 'not a multiple of its size'
body '%v = load.i64x2 aligned @x[16]\nret 0'
weft --interpret unit.wir

# A load that is moved out from behind its guard no longer promises alignment. One that is sure to run still does.
cat >loop.wir <<'END'
wir 2
data @bytes = size 32
func @f(%to: ptr restrict, %from: ptr, %n: i64) {
entry:
    jump head(0)
head(%i: i64):
    %sure = load.i64x2 aligned %from
    store %to, %sure
    %is_wanted = ne %i, 7
    br %is_wanted, guarded ~0.9, latch ~0.1
guarded:
    %doubtful = load.i64x2 aligned @bytes
    store %to[16], %doubtful
    jump latch
latch:
    %next = add %i, 1
    %more = slt %next, %n
    br %more, head(%next) ~0.9, done ~0.1
done:
    ret
}
END
weft --passes=hoist --emit-ir loop.wir -o hoisted.wir
has 'load.i64x2 aligned %' hoisted.wir
has 'load.i64x2 @bytes' hoisted.wir
