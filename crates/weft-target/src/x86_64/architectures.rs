//! The x86-64 processors that GCC 12 names.

use super::features::*;
use crate::features::{Architecture, Features};

const LEVEL_2: Features = all_of(&[SSE4_2, POPCNT, CX16, SAHF]);
const LEVEL_3: Features = all_of(&[LEVEL_2, AVX2, BMI, BMI2, F16C, FMA, LZCNT, MOVBE]);
const LEVEL_4: Features = all_of(&[LEVEL_3, AVX512BW, AVX512CD, AVX512DQ, AVX512VL]);

const WESTMERE: Features = all_of(&[LEVEL_2, PCLMUL]);
const SANDY_BRIDGE: Features = all_of(&[WESTMERE, AVX, XSAVEOPT]);
const IVY_BRIDGE: Features = all_of(&[SANDY_BRIDGE, F16C, FSGSBASE, RDRND]);
const HASWELL: Features = all_of(&[IVY_BRIDGE, LEVEL_3, HLE]);
const BROADWELL: Features = all_of(&[HASWELL, ADX, PRFCHW, RDSEED]);
const SKYLAKE: Features = all_of(&[BROADWELL, AES, CLFLUSHOPT, SGX, XSAVEC, XSAVES]);
const SKYLAKE_SERVER: Features = all_of(&[SKYLAKE, LEVEL_4, CLWB, PKU]);
const CANNON_LAKE: Features = all_of(&[SKYLAKE, LEVEL_4, AVX512IFMA, AVX512VBMI, PKU, SHA]);
const ICE_LAKE: Features =
    all_of(&[CANNON_LAKE, AVX512BITALG, AVX512VBMI2, AVX512VNNI, AVX512VPOPCNTDQ, GFNI, RDPID, VAES, VPCLMULQDQ]);
const ICE_LAKE_SERVER: Features = all_of(&[ICE_LAKE, CLWB, PCONFIG, WBNOINVD]);
const TIGER_LAKE: Features = all_of(&[ICE_LAKE, AVX512VP2INTERSECT, CLWB, MOVDIR64B, MOVDIRI, WIDEKL]);
const SAPPHIRE_RAPIDS: Features = all_of(&[
    all_of(&[ICE_LAKE_SERVER, AMX_BF16, AMX_INT8, AMX_TILE, AVX512BF16, AVX512FP16, AVX512VP2INTERSECT, AVXVNNI]),
    all_of(&[CLDEMOTE, ENQCMD, MOVDIR64B, MOVDIRI, PTWRITE, SERIALIZE, TSXLDTRK, UINTR, WAITPKG]),
]);
const KNIGHTS_LANDING: Features = all_of(&[BROADWELL, AVX512CD, AVX512ER, AVX512PF, PREFETCHWT1]);

const SILVERMONT: Features = all_of(&[WESTMERE, MOVBE, PRFCHW, RDRND]);
const GOLDMONT: Features = all_of(&[SILVERMONT, AES, CLFLUSHOPT, FSGSBASE, RDSEED, SHA, XSAVEC, XSAVEOPT, XSAVES]);
const GOLDMONT_PLUS: Features = all_of(&[GOLDMONT, PTWRITE, RDPID, SGX]);
const TREMONT: Features = all_of(&[GOLDMONT_PLUS, CLDEMOTE, CLWB, GFNI, MOVDIR64B, MOVDIRI, WAITPKG]);
const ALDER_LAKE: Features =
    all_of(&[TREMONT, LEVEL_3, ADX, AVXVNNI, HRESET, PCONFIG, PKU, SERIALIZE, VAES, VPCLMULQDQ, WIDEKL]);

const BOBCAT: Features = all_of(&[SSSE3, SSE4A, ABM, CX16, SAHF, PRFCHW, XSAVE]);
const BULLDOZER: Features = all_of(&[BOBCAT, AES, PCLMUL, LWP, XOP]);
const PILEDRIVER: Features = all_of(&[BULLDOZER, BMI, F16C, FMA, TBM]);
const STEAMROLLER: Features = all_of(&[PILEDRIVER, FSGSBASE, XSAVEOPT]);
const ZEN: Features = all_of(&[
    all_of(&[BOBCAT, LEVEL_3, ADX, AES, CLFLUSHOPT, CLZERO, FSGSBASE, MWAITX]),
    all_of(&[PCLMUL, RDRND, RDSEED, SHA, XSAVEC, XSAVEOPT, XSAVES]),
]);
const ZEN_2: Features = all_of(&[ZEN, CLWB, RDPID, WBNOINVD]);

type Names = &'static [&'static str];

const fn named(names: Names, macro_stems: Names, features: &[Features]) -> Architecture {
    Architecture {
        names,
        features: all_of(features),
        vendor: None,
        macro_stems,
        is_generic: false,
        preferred_vector_bytes: None,
    }
}

const fn level(names: Names, features: &[Features]) -> Architecture {
    Architecture { is_generic: true, ..named(names, &["k8"], features) }
}

const fn intel(names: Names, macro_stems: Names, features: &[Features]) -> Architecture {
    Architecture { vendor: Some("GenuineIntel"), ..named(names, macro_stems, features) }
}

const fn amd(names: Names, macro_stems: Names, features: &[Features]) -> Architecture {
    Architecture { vendor: Some("AuthenticAMD"), ..named(names, macro_stems, features) }
}

const fn via(names: Names, features: &[Features]) -> Architecture {
    Architecture { vendor: Some("CentaurHauls"), ..named(names, &["k8"], features) }
}

impl Architecture {
    const fn preferring(self, vector_bytes: u32) -> Architecture {
        Architecture { preferred_vector_bytes: Some(vector_bytes), ..self }
    }
}

/// A row has the names, the stems of the macros, and the features.
pub(super) static ARCHITECTURES: &[Architecture] = &[
    level(&["x86-64"], &[]),
    level(&["x86-64-v2"], &[LEVEL_2]),
    level(&["x86-64-v3"], &[LEVEL_3]),
    level(&["x86-64-v4"], &[LEVEL_4]),
    intel(&["nocona"], &["nocona"], &[SSE3, CX16]),
    intel(&["core2"], &["core2"], &[SSSE3, CX16, SAHF]),
    intel(&["nehalem", "corei7"], &["nehalem", "corei7"], &[LEVEL_2]),
    intel(&["westmere"], &["nehalem", "corei7"], &[WESTMERE]),
    intel(&["sandybridge", "corei7-avx"], &["sandybridge", "corei7_avx"], &[SANDY_BRIDGE]),
    intel(&["ivybridge", "core-avx-i"], &["sandybridge", "corei7_avx"], &[IVY_BRIDGE]),
    intel(&["haswell", "core-avx2"], &["haswell", "core_avx2"], &[HASWELL]),
    intel(&["broadwell"], &["haswell", "core_avx2"], &[BROADWELL]),
    intel(&["skylake"], &["skylake"], &[SKYLAKE]),
    intel(&["skylake-avx512"], &["skylake_avx512"], &[SKYLAKE_SERVER]).preferring(32),
    intel(&["cascadelake"], &["cascadelake"], &[SKYLAKE_SERVER, AVX512VNNI]).preferring(32),
    intel(&["cooperlake"], &["cooperlake"], &[SKYLAKE_SERVER, AVX512VNNI, AVX512BF16]).preferring(32),
    intel(&["cannonlake"], &["cannonlake"], &[CANNON_LAKE]).preferring(32),
    intel(&["icelake-client"], &["icelake_client"], &[ICE_LAKE]).preferring(32),
    intel(&["rocketlake"], &["rocketlake"], &[ICE_LAKE]).preferring(32),
    intel(&["icelake-server"], &["icelake_server"], &[ICE_LAKE_SERVER]).preferring(32),
    intel(&["tigerlake"], &["tigerlake"], &[TIGER_LAKE]).preferring(32),
    intel(&["sapphirerapids"], &["sapphirerapids"], &[SAPPHIRE_RAPIDS]).preferring(32),
    intel(&["alderlake"], &["alderlake"], &[ALDER_LAKE]),
    intel(&["knl"], &["knl"], &[KNIGHTS_LANDING]),
    intel(&["knm"], &["knm"], &[KNIGHTS_LANDING, AVX5124FMAPS, AVX5124VNNIW, AVX512VPOPCNTDQ]),
    intel(&["bonnell", "atom"], &["bonnell", "atom"], &[SSSE3, CX16, SAHF, MOVBE]),
    intel(&["silvermont", "slm"], &["silvermont", "slm"], &[SILVERMONT]),
    intel(&["goldmont"], &["goldmont"], &[GOLDMONT]),
    intel(&["goldmont-plus"], &["goldmont_plus"], &[GOLDMONT_PLUS]),
    intel(&["tremont"], &["tremont"], &[TREMONT]),
    amd(&["k8", "opteron", "athlon64", "athlon-fx"], &["k8"], &[AMD_3DNOW_A]),
    amd(&["k8-sse3", "opteron-sse3", "athlon64-sse3"], &["k8"], &[AMD_3DNOW_A, SSE3]),
    amd(&["amdfam10", "barcelona"], &["amdfam10"], &[AMD_3DNOW_A, SSE4A, ABM, CX16, SAHF, PRFCHW]),
    amd(&["btver1"], &["btver1"], &[BOBCAT]),
    amd(&["btver2"], &["btver2"], &[BOBCAT, AES, BMI, F16C, MOVBE, PCLMUL, XSAVEOPT]).preferring(16),
    amd(&["bdver1"], &["bdver1"], &[BULLDOZER]).preferring(16),
    amd(&["bdver2"], &["bdver2"], &[PILEDRIVER]).preferring(16),
    amd(&["bdver3"], &["bdver3"], &[STEAMROLLER]).preferring(16),
    amd(&["bdver4"], &["bdver4"], &[STEAMROLLER, LEVEL_3, MWAITX, RDRND]).preferring(16),
    amd(&["znver1"], &["znver1"], &[ZEN]).preferring(16),
    amd(&["znver2"], &["znver2"], &[ZEN_2]),
    amd(&["znver3"], &["znver3"], &[ZEN_2, PKU, VAES, VPCLMULQDQ]),
    via(&["eden-x2"], &[SSE3, SAHF]),
    via(&["nano", "nano-1000", "nano-2000"], &[SSSE3, SAHF]),
    via(&["nano-3000", "nano-x2", "nano-x4", "eden-x4"], &[SSE4_1, SAHF]),
];
