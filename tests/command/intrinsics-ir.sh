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
