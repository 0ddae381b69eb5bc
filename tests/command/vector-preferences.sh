# What the flags and the tuning ask of vector code is kept on each function.
echo '__attribute__((target(TARGET))) void f(void) {}' >in.c
# heading TARGET FLAG...
heading() { target=$1; shift; weft --emit-ir in.c -o - -DTARGET="\"$target\"" "$@" | grep '@f' >heading; }

heading avx2
lacks prefer_ heading
lacks no_vector_clearing heading
heading avx2 -mno-vzeroupper; has no_vector_clearing heading
heading avx2 -mno-vzeroupper -mvzeroupper; lacks no_vector_clearing heading

heading avx2 -mprefer-avx128; has prefer_16_byte_vectors heading
heading avx512f -mprefer-vector-width=256; has prefer_32_byte_vectors heading
heading avx2 -march=skylake-avx512; has prefer_32_byte_vectors heading
heading avx2 -march=skylake-avx512 -mtune=generic; lacks prefer_ heading
heading avx2 -mprefer-vector-width=512 -march=skylake-avx512; lacks prefer_ heading
heading avx2,tune=znver1; has prefer_16_byte_vectors heading
heading prefer-vector-width=256 -mprefer-avx128
has prefer_32_byte_vectors heading
lacks prefer_16_byte_vectors heading
refuses "bad value '64'" weft -c in.c -mprefer-vector-width=64
