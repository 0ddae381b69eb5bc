# needs: gcc-12
# The -m flags define the macros that they do with GCC 12, but for those of the features that Weft lacks.
flags='-mmmx -mfxsr -msahf -msse3 -mssse3 -msse4 -msse4.1 -msse4.2 -msse4a -mcrc32 -mpopcnt -mlzcnt -mabm -mbmi -mbmi2
    -mpclmul -maes -msha -mgfni -mvaes -mvpclmulqdq -mmovbe -mcx16 -madx -mrdrnd -mrdseed
    -mxsave -mxsaveopt -mxsavec -mxsaves -mavx -mavx2 -mf16c -mfma -mavxvnni -mfma4 -mxop
    -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl -mavx512ifma -mavx512vbmi -mavx512vbmi2 -mavx512vnni
    -mavx512bitalg -mavx512vpopcntdq
    -mcldemote -mclflushopt -mclwb -mclzero -menqcmd -mfsgsbase -mhle -mmovdir64b -mmovdiri -mmwait -mmwaitx -mpku
    -mprefetchwt1 -mprfchw -mptwrite -mrdpid -mrtm -mserialize -mtsxldtrk -mwaitpkg -mwbnoinvd'
lacking='amx-bf16 amx-int8 amx-tile avx512bf16 avx512fp16 avx512er avx512pf avx512vp2intersect avx5124fmaps avx5124vnniw
    3dnow 3dnowa lwp tbm hreset kl widekl pconfig sgx shstk uintr'
for name in $lacking 3dnow_a; do echo "__${name}__" | tr - _; done >hidden

# changes COMPILER FLAG...: the definitions that the flags add, after a tab, and those that they remove.
changes() {
    compiler=$1
    shift
    "$compiler" -nostdinc -dM -E "$@" empty.c >macros || die "failed: $compiler $*"
    sort macros | comm -3 "plain.$(basename "$compiler")" -
}
: >empty.c
for compiler in gcc-12 "$WEFT"; do "$compiler" -nostdinc -dM -E empty.c | sort >"plain.$(basename "$compiler")"; done

same() {
    changes gcc-12 "$@" >all
    # AVX-512 FP16 changes how `_Float16` is evaluated, and FMA4 alone makes no fused multiply-add fast with Weft.
    ignored='FLT_EVAL_METHOD|FP_FAST_FMAF16'
    grep -q '__FMA__\|__AVX512F__' all || ignored="$ignored|FP_FAST_FMA"
    grep -viFf hidden all | grep -vE "$ignored" >wanted || :
    changes "$WEFT" "$@" >got
    diff wanted got >&2 || die "the macros differ under $*"
}

architectures=$(LC_ALL=C gcc-12 -march=none -E empty.c 2>&1 | sed -n 's/.*switch are: //p' | sed 's/;.*//; s/ native//')
case $architectures in *x86-64-v3*znver3*) ;; *) die "gcc listed: $architectures" ;; esac
for name in $architectures; do same -march=$name; done
for name in generic intel haswell nano znver2; do same -mtune=$name -march=skylake; done
same -mtune=bonnell

for flag in $flags; do
    same $flag
    same -march=sapphirerapids -mno-${flag#-m}
done
for name in $lacking; do
    refuses "'-m$name' is not supported" weft -c empty.c -m$name
    quiet weft -c empty.c -mno-$name
done

# The later of two flags wins, and either wins over the architecture.
while read -r first second; do
    same $first $second
    same $second $first
done <<'END'
-mavx2 -mno-sse4.2
-mavx2 -mno-popcnt
-mavx512vbmi -mno-avx512bw
-mavx512vl -mno-xsave
-mfma -mno-avx
-mabm -mno-lzcnt
-msse4.2 -mno-crc32
-msse4 -mno-sse4
-mvaes -mno-aes
-march=x86-64-v3 -mno-avx
-march=znver3 -mno-abm
-march=znver1 -mno-ssse3
-march=core2 -mavx2
-march=haswell -march=k8
END

# GCC knows a host by its model number and Weft by its features, so only the features are compared.
native() {
    changes gcc-12 "$@" | grep -viFf hidden | grep -v '__[a-z]\|FLT_EVAL\|FP_FAST' >wanted || :
    changes "$WEFT" "$@" | grep -v '__[a-z]\|FP_FAST' >got || :
    diff wanted got >&2 || die "the macros differ under $*"
}
native -march=native
native -march=native -mno-sse4.1
native -mno-avx -march=native
native -march=native -mavx512bw
native -march=native -march=core2
native -mtune=native

refuses "bad value 'none' for '-mtune='" weft -c empty.c -mtune=none
