//! The x86-64 processors that GCC 12 names, and what Weft makes of their features.

use super::features::*;
use super::host;
use crate::features::{Architecture, FeatureAlias, Features, Processors};

pub static PROCESSORS: Processors = Processors {
    features: FEATURES,
    aliases: &[FeatureAlias { name: "sse4", on: "sse4.2", off: "sse4.1" }],
    architectures: ARCHITECTURES,
    supported: SUPPORTED,
    wide_atomics: CX16,
    vector_argument_bytes,
    tunings: &["generic", "native", "intel"],
    inert_options: INERT_OPTIONS,
    refused_options: &["no-sse", "no-sse2", "no-80387", "general-regs-only", "fpmath="],
    of_host: || host::features(&PROCESSORS),
};

const SUPPORTED: Features = all_of(&[
    all_of(&[SSE3, SSSE3, SSE4_1, SSE4_2, CRC32, POPCNT, LZCNT, ABM, BMI, BMI2, MOVBE, CX16, ADX, RDRND, RDSEED]),
    all_of(&[XSAVE, XSAVEOPT, XSAVEC, XSAVES, AVX, AVX2, F16C, FMA, AVXVNNI]),
    all_of(&[PCLMUL, AES, SHA, GFNI, VAES, VPCLMULQDQ]),
    all_of(&[AVX512F, AVX512BW, AVX512CD, AVX512DQ, AVX512VL]),
    all_of(&[AVX512IFMA, AVX512VBMI, AVX512VBMI2, AVX512VNNI, AVX512BITALG, AVX512VPOPCNTDQ]),
]);

#[rustfmt::skip]
const INERT_OPTIONS: &[&str] = &[
    "80387", "sse", "sse2", "fpmath=sse", "fxsr", "mmx", "no-mmx", "sahf", "no-sahf", "fancy-math-387", "ieee-fp",
    "vzeroupper", "no-vzeroupper", "prefer-vector-width=", "align-stringops", "no-align-stringops",
    "inline-all-stringops", "no-inline-all-stringops",
];

fn vector_argument_bytes(features: Features) -> u64 {
    if features.contains(AVX512F) {
        64
    } else if features.contains(AVX) {
        32
    } else {
        16
    }
}

const LEVEL_2: Features = all_of(&[SSE4_2, POPCNT, CX16]);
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

const BOBCAT: Features = all_of(&[SSSE3, SSE4A, ABM, CX16, PRFCHW, XSAVE]);
const BULLDOZER: Features = all_of(&[BOBCAT, AES, PCLMUL, LWP, XOP]);
const PILEDRIVER: Features = all_of(&[BULLDOZER, BMI, F16C, FMA, TBM]);
const STEAMROLLER: Features = all_of(&[PILEDRIVER, FSGSBASE, XSAVEOPT]);
const ZEN: Features = all_of(&[
    all_of(&[BOBCAT, LEVEL_3, ADX, AES, CLFLUSHOPT, CLZERO, FSGSBASE, MWAITX]),
    all_of(&[PCLMUL, RDRND, RDSEED, SHA, XSAVEC, XSAVEOPT, XSAVES]),
]);
const ZEN_2: Features = all_of(&[ZEN, CLWB, RDPID, WBNOINVD]);

const fn named(names: &'static [&'static str], features: &[Features]) -> Architecture {
    Architecture { names, features: all_of(features) }
}

static ARCHITECTURES: &[Architecture] = &[
    named(&["x86-64"], &[]),
    named(&["x86-64-v2", "nehalem", "corei7"], &[LEVEL_2]),
    named(&["x86-64-v3"], &[LEVEL_3]),
    named(&["x86-64-v4"], &[LEVEL_4]),
    named(&["nocona"], &[SSE3, CX16]),
    named(&["core2"], &[SSSE3, CX16]),
    named(&["westmere"], &[WESTMERE]),
    named(&["sandybridge", "corei7-avx"], &[SANDY_BRIDGE]),
    named(&["ivybridge", "core-avx-i"], &[IVY_BRIDGE]),
    named(&["haswell", "core-avx2"], &[HASWELL]),
    named(&["broadwell"], &[BROADWELL]),
    named(&["skylake"], &[SKYLAKE]),
    named(&["skylake-avx512"], &[SKYLAKE_SERVER]),
    named(&["cascadelake"], &[SKYLAKE_SERVER, AVX512VNNI]),
    named(&["cooperlake"], &[SKYLAKE_SERVER, AVX512VNNI, AVX512BF16]),
    named(&["cannonlake"], &[CANNON_LAKE]),
    named(&["icelake-client", "rocketlake"], &[ICE_LAKE]),
    named(&["icelake-server"], &[ICE_LAKE_SERVER]),
    named(&["tigerlake"], &[ICE_LAKE, AVX512VP2INTERSECT, CLWB, MOVDIR64B, MOVDIRI, WIDEKL]),
    named(&["sapphirerapids"], &[SAPPHIRE_RAPIDS]),
    named(&["alderlake"], &[ALDER_LAKE]),
    named(&["knl"], &[KNIGHTS_LANDING]),
    named(&["knm"], &[KNIGHTS_LANDING, AVX5124FMAPS, AVX5124VNNIW, AVX512VPOPCNTDQ]),
    named(&["atom", "bonnell"], &[SSSE3, CX16, MOVBE]),
    named(&["silvermont", "slm"], &[SILVERMONT]),
    named(&["goldmont"], &[GOLDMONT]),
    named(&["goldmont-plus"], &[GOLDMONT_PLUS]),
    named(&["tremont"], &[TREMONT]),
    named(&["k8", "opteron", "athlon64", "athlon-fx"], &[AMD_3DNOW_A]),
    named(&["k8-sse3", "opteron-sse3", "athlon64-sse3"], &[AMD_3DNOW_A, SSE3]),
    named(&["amdfam10", "barcelona"], &[AMD_3DNOW_A, SSE4A, ABM, CX16, PRFCHW]),
    named(&["btver1"], &[BOBCAT]),
    named(&["btver2"], &[BOBCAT, AES, BMI, F16C, MOVBE, PCLMUL, XSAVEOPT]),
    named(&["bdver1"], &[BULLDOZER]),
    named(&["bdver2"], &[PILEDRIVER]),
    named(&["bdver3"], &[STEAMROLLER]),
    named(&["bdver4"], &[STEAMROLLER, LEVEL_3, MWAITX, RDRND]),
    named(&["znver1"], &[ZEN]),
    named(&["znver2"], &[ZEN_2]),
    named(&["znver3"], &[ZEN_2, PKU, VAES, VPCLMULQDQ]),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feature_choice::FeatureChoice;

    fn after(flags: &[&str]) -> String {
        let mut choice = FeatureChoice::default();
        for flag in flags {
            match flag.strip_prefix("arch=") {
                Some(name) => choice.set_architecture(PROCESSORS.architecture(name).unwrap()),
                None => choice.apply(&PROCESSORS, PROCESSORS.switch(flag).unwrap()),
            }
        }
        PROCESSORS.spell(choice.features(&PROCESSORS))
    }

    #[test]
    fn a_row_names_only_earlier_rows() {
        let mut earlier = Features::BASELINE;
        for feature in FEATURES {
            assert!(earlier.contains(feature.requires | feature.brings), "{}", feature.name);
            earlier |= feature.bit;
        }
    }

    #[test]
    fn flags_combine_as_in_gcc() {
        assert_eq!(after(&["sse4"]), "sse3,ssse3,sse4.1,popcnt,crc32,sse4.2");
        assert_eq!(after(&["no-popcnt", "sse4.2"]), "sse3,ssse3,sse4.1,crc32,sse4.2");
        assert_eq!(after(&["sse4.2", "no-ssse3"]), "sse3");
        assert_eq!(after(&["no-sse3", "ssse3"]), "sse3,ssse3");
        assert_eq!(after(&["no-ssse3", "arch=core2"]), "sse3,cx16");
        assert_eq!(after(&["arch=nehalem"]), "sse3,ssse3,sse4.1,popcnt,crc32,sse4.2,cx16");
        assert_eq!(after(&["arch=nehalem", "no-sse4.1"]), "sse3,ssse3,popcnt,cx16");
        assert_eq!(after(&["arch=amdfam10", "no-abm"]), after(&["arch=amdfam10", "no-abm", "no-lzcnt", "no-popcnt"]));
    }

    #[test]
    fn an_attribute_starts_from_the_unit_unless_it_names_an_architecture() {
        let read = |text| PROCESSORS.spell(PROCESSORS.read_attribute(text, BMI | BMI2).unwrap().features);
        assert_eq!(read("no-bmi2, aes"), "bmi,aes");
        assert_eq!(read("aes,arch=nocona"), "sse3,cx16");
    }
}
