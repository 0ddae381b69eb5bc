# What the optimizer and selection make of intrinsics.

# code BODY: the assembly of a unit, in unit.s.
code() { printf '#include <immintrin.h>\n%s\n' "$1" | weft -O2 -march=x86-64-v2 -maes -mbmi2 -S -xc - -o unit.s; }
matches() { grep -qE -- "$1" unit.s || die "no '$1' in: $(cat unit.s)"; }
times_in_code() { prints "$1" grep -c -- "$2" unit.s; }

# Constants fold, through formulas and through instructions.
code 'int f(void) { return _mm_extract_epi16(_mm_slli_epi32(_mm_add_epi32(_mm_set1_epi32(20), _mm_set1_epi32(1)), 1), 2); }'
has '$42, %eax' unit.s
lacks xmm unit.s
code 'int f(void) { return _mm_movemask_epi8(_mm_shuffle_epi8(_mm_set_epi64x(0, 255), _mm_set_epi64x(-1, 0))); }'
has '$255, %eax' unit.s
code 'unsigned f(void) { return _pext_u32(0x12345678, 0xff00) + _mm_crc32_u8(0, 0); }'
has '$86, %eax' unit.s

# What depends on the rounding mode does not.
code 'int f(void) { return _mm_cvtss_si32(_mm_set_ss(2.5f)); }'
has cvtss2si unit.s

# A constant that arrives through inlining becomes an immediate.
code 'static __m128i up(__m128i a, int n) { return _mm_slli_epi32(a, n); } __m128i f(__m128i a) { return up(a, 7); }'
matches 'pslld.\$7'

# A load is folded where its alignment is certain, or where the instruction needs none.
code '__m128i f(__m128i a, __m128i *p) { return _mm_aesenc_si128(a, _mm_load_si128(p)); }'
matches 'aesenc.\(%rdi\)'
code '__m128i f(__m128i a, __m128i *p) { return _mm_add_epi32(_mm_load_si128(p + 1), a); }'
matches 'paddd.16\(%rdi\)'
code '__m128i f(__m128i a, __m128i *p, long i) { return _mm_mul_epu32(a, p[i]); }'
matches 'pmuludq.\(%r'
code '__m128i keys[2]; __m128i f(__m128i a) { return _mm_aesenc_si128(a, _mm_loadu_si128(keys + 1)); }'
matches 'aesenc.keys\+16'
code 'int f(__m128i a, void *p) { return _mm_cmpistri(a, _mm_loadu_si128(p), 12); }'
matches 'pcmpistri.\$12, \(%rdi\)'
code '__m128 f(__m128 a, float *p) { return _mm_add_ss(a, _mm_load_ss(p)); }'
matches 'addss.\(%rdi\)'
code 'unsigned f(unsigned sum, unsigned short *p) { return _mm_crc32_u16(sum, *p); }'
matches 'crc32w.\(%rsi\)'
code '__m128i f(__m128i a) { return _mm_shuffle_epi8(a, _mm_set_epi64x(0x0102030405060708, 0x8009)); }'
matches 'pshufb.*\(%rip\)'
code '__m128i f(void *p) { return _mm_cvtepu8_epi16(_mm_loadl_epi64(p)); }'
matches 'pmovzxbw.\(%rdi\)'
code 'void f(void *to, void *from) { _mm_storel_epi64(to, _mm_slli_epi16(_mm_loadl_epi64(from), 1)); }'
lacks %rax unit.s

# It is not if it may be unaligned, if the instruction would read more, or if a store lies between.
code '__m128i f(__m128i a, void *p) { return _mm_aesenc_si128(a, _mm_loadu_si128(p)); }'
matches 'aesenc.%xmm'
code '_Alignas(16) char bytes[32]; __m128i f(__m128i a) { return _mm_aesenc_si128(a, _mm_loadu_si128((void *)(bytes + 8))); }'
matches 'aesenc.%xmm'
code 'struct __attribute__((packed)) s { char c; __m128i v[2]; };
      __m128i f(__m128i a, struct s *p, int i) { return _mm_aesenc_si128(_mm_aesenc_si128(a, p->v[i]), *p->v); }'
times_in_code 2 'aesenc.%xmm'
code '__m128 f(__m128 a, float *p) { return _mm_min_ps(a, _mm_load_ss(p)); }'
matches 'minps.%xmm'
code '__m128i f(__m128i a, __m128i *p, int *q) { __m128i b = _mm_load_si128(p); *q = 0; return _mm_aesenc_si128(a, b); }'
matches 'aesenc.%xmm'

# A pure one is computed once, outside a loop, and not at all if unused.
code '__m128i f(__m128i a, __m128i b) { _mm_aesimc_si128(a); return _mm_aesdec_si128(_mm_aesenc_si128(a, b), _mm_aesenc_si128(a, b)); }'
times_in_code 1 aesenc
lacks aesimc unit.s
code 'void g(unsigned); void f(unsigned a, int n) { for (int i = 0; i < n; i++) g(_mm_crc32_u32(a, a)); }'
sed -n '/^\.L.*:/h; /call/{x;p;q}' unit.s >label
sed -n "/^$(cat label)/,/call/p" unit.s >loop.s
has call loop.s
lacks crc32l loop.s

# One with an effect stays, each time.
code 'void f(void) { __rdtsc(); __rdtsc(); _mm_pause(); _mm_pause(); }'
times_in_code 2 rdtsc
times_in_code 2 pause

# Alias analysis knows what each touches.
code 'int x, y; int f(void) { x = 7; _mm_stream_si32(&y, 1); __rdtsc(); return x; }'
has '$7, %eax' unit.s
code 'int x; int f(int *p) { x = 7; _mm_stream_si32(p, 1); return x; }'
has 'x(%rip), %eax' unit.s
code 'int x; int f(void) { x = 7; _mm_mfence(); return x; }'
has 'x(%rip), %eax' unit.s

# A flag is tested where it is.
code 'void g(void); void f(__m128i a) { if (_mm_testz_si128(a, a)) g(); }'
lacks sete unit.s

# No assembler is started.
cat >many.c <<'END'
#include <immintrin.h>
long f(__m128i a, __m128 b) {
    _mm_lfence();
    _mm_setcsr(_mm_getcsr());
    return _mm_cmpistri(_mm_alignr_epi8(a, a, 3), a, 0) + _mm_comilt_ss(b, b) + __rdtsc() + (long)__builtin_thread_pointer();
}
END
mkdir empty
PATH=$PWD/empty "$WEFT" -O2 -msse4.2 -c many.c
PATH=$PWD/empty "$WEFT" -O0 -msse4.2 -c many.c

# The preprocessor's output and the IR compile again.
weft -E -P many.c -o many.i
weft -msse4.2 -c many.i
weft -O2 -msse4.2 --emit-ir many.c -o many.wir
has 'intrinsic _mm_cmpistri(' many.wir
weft -c many.wir
