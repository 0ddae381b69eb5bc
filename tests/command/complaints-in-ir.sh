# A call that must not survive is refused when IR is written too, since the text cannot hold the complaint.
printf '#include <immintrin.h>\n__m128i f(__m128i a) { return LIVE ? _mm_shuffle_epi8(a, a) : a; }\n' >shuffle.c
refuses "needs '-mssse3'" weft -O2 -DLIVE=1 --emit-ir shuffle.c
[ ! -e shuffle.wir ]
quiet weft -O2 -DLIVE=0 --emit-ir shuffle.c
quiet weft -O2 -DLIVE=1 -mssse3 --emit-ir shuffle.c

printf 'void never(void) __attribute__((error("not this")));\nvoid f(void) { never(); }\n' >never.c
refuses 'not this' weft --emit-ir never.c
quiet weft --passes=simplify --emit-ir never.c
