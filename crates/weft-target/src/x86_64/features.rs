//! The features that a flag can turn on or off. The first five are the x86-64 baseline.
//!
//! A row is a constant, a name, and the bit of `cpuid` that reports the feature. Then come its macro, its place among
//! libgcc's bits, and the earlier rows that it requires and brings.

use super::cpuid::Word;
use crate::features::{Feature, Features, RegisterBit};

pub(super) const fn all_of(sets: &[Features]) -> Features {
    match sets {
        [] => Features::BASELINE,
        [first, rest @ ..] => first.union(all_of(rest)),
    }
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

macro_rules! features {
    ($(
        $constant:ident $name:literal $($word:ident[$bit:literal])?
        $(, defines $macro_name:literal)? $(, runtime $runtime_bit:literal)?
        $(, requires $requires:tt)? $(, brings $brings:tt)?;
    )*) => {
        /// Numbers the rows.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Row { $($constant),* }

        $(pub const $constant: Features = Features::of_row(Row::$constant as usize);)*

        pub(super) static FEATURES: &[Feature] = &[$(Feature {
            bit: $constant,
            name: $name,
            macro_name: optional!($($macro_name)?),
            requires: all_of(&[$(all_of(&$requires))?]),
            brings: all_of(&[$(all_of(&$brings))?]),
            reported: optional!($(RegisterBit { register: Word::$word as u8, bit: $bit })?),
            runtime_bit: optional!($($runtime_bit)?),
        }),*];
    };
}

features! {
    MMX "mmx" BasicD[23], defines "__MMX__", runtime 1;
    FXSR "fxsr" BasicD[24], defines "__FXSR__";
    X87 "80387";
    SSE "sse", defines "__SSE__";
    SSE2 "sse2", defines "__SSE2__", requires [SSE];

    SSE3 "sse3" Basic[0], defines "__SSE3__", runtime 5, requires [SSE2];
    SSSE3 "ssse3" Basic[9], defines "__SSSE3__", runtime 6, requires [SSE3];
    SSE4_1 "sse4.1" Basic[19], defines "__SSE4_1__", runtime 7, requires [SSSE3];
    POPCNT "popcnt" Basic[23], defines "__POPCNT__", runtime 2;
    CRC32 "crc32", defines "__CRC32__";
    SSE4_2 "sse4.2" Basic[20], defines "__SSE4_2__", runtime 8, requires [SSE4_1], brings [POPCNT, CRC32];
    LZCNT "lzcnt" ExtendedC[5], defines "__LZCNT__", runtime 57;
    ABM "abm" ExtendedC[5], defines "__ABM__", runtime 41, brings [LZCNT, POPCNT];
    BMI "bmi" Leaf7B[3], defines "__BMI__", runtime 16;
    BMI2 "bmi2" Leaf7B[8], defines "__BMI2__", runtime 17;
    PCLMUL "pclmul" Basic[1], defines "__PCLMUL__", runtime 19, requires [SSE2];
    AES "aes" Basic[25], defines "__AES__", runtime 18, requires [SSE2];
    MOVBE "movbe" Basic[22], defines "__MOVBE__", runtime 58;
    CX16 "cx16" Basic[13], defines "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16";
    SAHF "sahf" ExtendedC[0], defines "__LAHF_SAHF__";

    XSAVE "xsave" Basic[26], defines "__XSAVE__", runtime 81;
    XSAVEOPT "xsaveopt" SavedState[0], defines "__XSAVEOPT__", runtime 83, requires [XSAVE];
    XSAVEC "xsavec" SavedState[1], defines "__XSAVEC__", runtime 82, requires [XSAVE];
    XSAVES "xsaves" SavedState[3], defines "__XSAVES__", runtime 84, requires [XSAVE];
    AVX "avx" Basic[28], defines "__AVX__", runtime 9, requires [SSE4_2, XSAVE];
    AVX2 "avx2" Leaf7B[5], defines "__AVX2__", runtime 10, requires [AVX];
    F16C "f16c" Basic[29], defines "__F16C__", runtime 49, requires [AVX];
    FMA "fma" Basic[12], defines "__FMA__", runtime 14, requires [AVX];
    AVXVNNI "avxvnni" Leaf7Sub1[4], defines "__AVXVNNI__", runtime 93, requires [AVX2];
    AVX512F "avx512f" Leaf7B[16], defines "__AVX512F__", runtime 15, requires [AVX2];
    AVX512BW "avx512bw" Leaf7B[30], defines "__AVX512BW__", runtime 21, requires [AVX512F];
    AVX512CD "avx512cd" Leaf7B[28], defines "__AVX512CD__", runtime 23, requires [AVX512F];
    AVX512DQ "avx512dq" Leaf7B[17], defines "__AVX512DQ__", runtime 22, requires [AVX512F];
    AVX512VL "avx512vl" Leaf7B[31], defines "__AVX512VL__", runtime 20, requires [AVX512F];
    AVX512ER "avx512er" Leaf7B[27], defines "__AVX512ER__", runtime 24, requires [AVX512F];
    AVX512PF "avx512pf" Leaf7B[26], defines "__AVX512PF__", runtime 25, requires [AVX512F];
    AVX512IFMA "avx512ifma" Leaf7B[21], defines "__AVX512IFMA__", runtime 27, requires [AVX512F];
    AVX512VBMI "avx512vbmi" Leaf7C[1], defines "__AVX512VBMI__", runtime 26, requires [AVX512BW];
    AVX512VBMI2 "avx512vbmi2" Leaf7C[6], defines "__AVX512VBMI2__", runtime 31, requires [AVX512F];
    AVX512VNNI "avx512vnni" Leaf7C[11], defines "__AVX512VNNI__", runtime 34, requires [AVX512F];
    AVX512BITALG "avx512bitalg" Leaf7C[12], defines "__AVX512BITALG__", runtime 35, requires [AVX512F];
    AVX512VPOPCNTDQ "avx512vpopcntdq" Leaf7C[14], defines "__AVX512VPOPCNTDQ__", runtime 30, requires [AVX512F];
    AVX512BF16 "avx512bf16" Leaf7Sub1[5], defines "__AVX512BF16__", runtime 36, requires [AVX512BW];
    AVX512FP16 "avx512fp16" Leaf7D[23], defines "__AVX512FP16__", runtime 94, requires [AVX512BW];
    AVX512VP2INTERSECT "avx512vp2intersect" Leaf7D[8], defines "__AVX512VP2INTERSECT__", runtime 37, requires [AVX512DQ];
    AVX5124FMAPS "avx5124fmaps" Leaf7D[3], defines "__AVX5124FMAPS__", runtime 29, requires [AVX512F];
    AVX5124VNNIW "avx5124vnniw" Leaf7D[2], defines "__AVX5124VNNIW__", runtime 28, requires [AVX512F];
    AMX_TILE "amx-tile" Leaf7D[24], defines "__AMX_TILE__", runtime 85;
    AMX_INT8 "amx-int8" Leaf7D[25], defines "__AMX_INT8__", runtime 86;
    AMX_BF16 "amx-bf16" Leaf7D[22], defines "__AMX_BF16__", runtime 87;

    SHA "sha" Leaf7B[29], defines "__SHA__", runtime 74, requires [SSE2];
    GFNI "gfni" Leaf7C[8], defines "__GFNI__", runtime 32;
    VAES "vaes" Leaf7C[9], defines "__VAES__", runtime 78;
    VPCLMULQDQ "vpclmulqdq" Leaf7C[10], defines "__VPCLMULQDQ__", runtime 33;
    KL "kl" Leaf7C[23], defines "__KL__", runtime 90;
    WIDEKL "widekl" KeyLocker[2], defines "__WIDEKL__", runtime 92, requires [KL];
    ADX "adx" Leaf7B[19], defines "__ADX__", runtime 40;
    RDRND "rdrnd" Basic[30], defines "__RDRND__", runtime 69;
    RDSEED "rdseed" Leaf7B[18], defines "__RDSEED__", runtime 70;

    AMD_3DNOW "3dnow" ExtendedD[31], defines "__3dNOW__", runtime 38;
    AMD_3DNOW_A "3dnowa" ExtendedD[30], defines "__3dNOW_A__", requires [AMD_3DNOW];
    SSE4A "sse4a" ExtendedC[6], defines "__SSE4A__", runtime 11, requires [SSE3];
    FMA4 "fma4" ExtendedC[16], defines "__FMA4__", runtime 12, requires [SSE4A, AVX];
    XOP "xop" ExtendedC[11], defines "__XOP__", runtime 13, requires [FMA4];
    TBM "tbm" ExtendedC[21], defines "__TBM__", runtime 76;
    LWP "lwp" ExtendedC[15], defines "__LWP__", runtime 56;
    MWAITX "mwaitx" ExtendedC[29], defines "__MWAITX__", runtime 61;
    CLZERO "clzero" Extended8[0], defines "__CLZERO__", runtime 45;

    CLDEMOTE "cldemote" Leaf7C[25], defines "__CLDEMOTE__", runtime 42;
    CLFLUSHOPT "clflushopt" Leaf7B[23], defines "__CLFLUSHOPT__", runtime 43;
    CLWB "clwb" Leaf7B[24], defines "__CLWB__", runtime 44;
    ENQCMD "enqcmd" Leaf7C[29], defines "__ENQCMD__", runtime 48;
    FSGSBASE "fsgsbase" Leaf7B[0], defines "__FSGSBASE__", runtime 50;
    HLE "hle" Leaf7B[4], runtime 52;
    HRESET "hreset" Leaf7Sub1[22], defines "__HRESET__", runtime 89;
    MOVDIR64B "movdir64b" Leaf7C[28], defines "__MOVDIR64B__", runtime 59;
    MOVDIRI "movdiri" Leaf7C[27], defines "__MOVDIRI__", runtime 60;
    MWAIT "mwait" Basic[3];
    PCONFIG "pconfig" Leaf7D[18], defines "__PCONFIG__", runtime 63;
    PKU "pku" Leaf7C[4], defines "__PKU__", runtime 64;
    PREFETCHWT1 "prefetchwt1" Leaf7C[0], defines "__PREFETCHWT1__", runtime 65;
    PRFCHW "prfchw" ExtendedC[8], defines "__PRFCHW__", runtime 66;
    PTWRITE "ptwrite" Trace[4], defines "__PTWRITE__", runtime 67;
    RDPID "rdpid" Leaf7C[22], defines "__RDPID__", runtime 68;
    RTM "rtm" Leaf7B[11], defines "__RTM__", runtime 71;
    SERIALIZE "serialize" Leaf7D[14], defines "__SERIALIZE__", runtime 72;
    SGX "sgx" Leaf7B[2], defines "__SGX__", runtime 73;
    SHSTK "shstk" Leaf7C[7], defines "__SHSTK__", runtime 75;
    TSXLDTRK "tsxldtrk" Leaf7D[16], defines "__TSXLDTRK__", runtime 77;
    UINTR "uintr" Leaf7D[5], defines "__UINTR__", runtime 88;
    WAITPKG "waitpkg" Leaf7C[5], defines "__WAITPKG__", runtime 79;
    WBNOINVD "wbnoinvd" Extended8[9], defines "__WBNOINVD__", runtime 80;
}
