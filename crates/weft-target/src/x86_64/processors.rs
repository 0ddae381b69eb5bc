//! What Weft makes of the features of x86-64 processors.

use super::architectures::ARCHITECTURES;
use super::features::*;
use super::host;
use crate::features::{FeatureAlias, Features, HalfConversions, Processors, RegisterFeatures, Restriction};

pub static PROCESSORS: Processors = Processors {
    features: FEATURES,
    aliases: &[
        FeatureAlias { name: "sse4", on: "sse4.2", off: "sse4.1" },
        FeatureAlias { name: "hard-float", on: "80387", off: "80387" },
    ],
    restrictions: &[
        Restriction { name: "general-regs-only", off: all_of(&[MMX, X87, SSE]) },
        Restriction { name: "soft-float", off: X87 },
    ],
    architectures: ARCHITECTURES,
    baseline: all_of(&[MMX, FXSR, X87, SSE, SSE2]),
    register_features: RegisterFeatures { vector_registers: SSE, vector_code: SSE2, float_stack: X87 },
    supported: SUPPORTED,
    wide_atomics: CX16,
    half_conversions: Some(HalfConversions {
        features: F16C,
        widen: "_cvtsh_ss",
        round: "_cvtss_sh",
        current_rounding: 4,
    }),
    fuses_products,
    vector_argument_bytes,
    biggest_alignment,
    implied_macros,
    derived_macros,
    generic_tunings: &["generic", "intel"],
    inert_options: INERT_OPTIONS,
    refused_options: &["fpmath="],
    of_host: || host::features(&PROCESSORS),
    host_architecture: || host::architecture(&PROCESSORS),
};

const SUPPORTED: Features = all_of(&[
    all_of(&[MMX, FXSR, X87, SSE, SSE2, SAHF]),
    all_of(&[SSE3, SSSE3, SSE4_1, SSE4_2, CRC32, POPCNT, LZCNT, ABM, BMI, BMI2, MOVBE, CX16, ADX, RDRND, RDSEED]),
    all_of(&[XSAVE, XSAVEOPT, XSAVEC, XSAVES, AVX, AVX2, F16C, FMA, AVXVNNI]),
    all_of(&[PCLMUL, AES, SHA, GFNI, VAES, VPCLMULQDQ]),
    all_of(&[AVX512F, AVX512BW, AVX512CD, AVX512DQ, AVX512VL]),
    all_of(&[AVX512IFMA, AVX512VBMI, AVX512VBMI2, AVX512VNNI, AVX512BITALG, AVX512VPOPCNTDQ]),
    all_of(&[SSE4A, FMA4, XOP, CLZERO, MWAITX]),
    all_of(&[CLDEMOTE, CLFLUSHOPT, CLWB, PREFETCHWT1, PRFCHW, WBNOINVD, MOVDIR64B, MOVDIRI, ENQCMD]),
    all_of(&[FSGSBASE, MWAIT, PKU, PTWRITE, RDPID, SERIALIZE, WAITPKG, HLE, RTM, TSXLDTRK]),
]);

#[rustfmt::skip]
const INERT_OPTIONS: &[&str] = &[
    "fpmath=sse", "fancy-math-387", "ieee-fp", "vzeroupper", "no-vzeroupper", "recip", "no-recip",
    "align-stringops", "no-align-stringops", "inline-all-stringops", "no-inline-all-stringops",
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

fn biggest_alignment(features: Features) -> u32 {
    vector_argument_bytes(features) as u32
}

fn fuses_products(features: Features) -> bool {
    features.contains(FMA) || features.contains(AVX512F)
}

fn implied_macros(features: Features) -> Vec<&'static str> {
    let mut macros = Vec::new();
    if features.contains(SSE) {
        macros.push("__SSE_MATH__");
    }
    if features.contains(SSE2) {
        macros.push("__SSE2_MATH__");
    }
    macros
}

/// What GCC says of floats when it has to do without SSE or the x87.
fn float_macros(features: Features) -> Vec<(&'static str, &'static str)> {
    let mut macros = Vec::new();
    if features.contains(SSE2) {
        macros.push(("__MMX_WITH_SSE__", "1"));
    } else if features.contains(X87) {
        let method = if features.contains(SSE) { "-1" } else { "2" };
        macros.extend([("__FLT_EVAL_METHOD__", method), ("__FLT_EVAL_METHOD_TS_18661_3__", method)]);
    } else if !features.contains(SSE) {
        macros.extend([("__GCC_IEC_559", "0"), ("__GCC_IEC_559_COMPLEX", "0")]);
    }
    if !features.contains(X87) {
        macros.push(("_SOFT_FLOAT", "1"));
    }
    macros
}

fn derived_macros(features: Features) -> Vec<(&'static str, &'static str)> {
    let mut macros = float_macros(features);
    match biggest_alignment(features) {
        64 => macros.push(("__BIGGEST_ALIGNMENT__", "64")),
        32 => macros.push(("__BIGGEST_ALIGNMENT__", "32")),
        _ => {}
    }
    if fuses_products(features) {
        let names = ["__FP_FAST_FMA", "__FP_FAST_FMAF", "__FP_FAST_FMAF32", "__FP_FAST_FMAF32x", "__FP_FAST_FMAF64"];
        macros.extend(names.map(|name| (name, "1")));
    }
    macros
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::feature_choice::FeatureChoice;

    fn after(flags: &[&str]) -> String {
        let mut choice = FeatureChoice::default();
        for flag in flags {
            match flag.strip_prefix("arch=") {
                Some(name) => choice.set_architecture(&PROCESSORS, PROCESSORS.architecture(name).unwrap()),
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
    fn every_intrinsic_can_be_enabled() {
        for intrinsic in crate::DEFAULT.intrinsics.all() {
            assert!(SUPPORTED.contains(intrinsic.features()), "{}", intrinsic.name());
        }
    }

    #[test]
    fn flags_combine_as_in_gcc() {
        assert_eq!(after(&["sse4"]), "sse3,ssse3,sse4.1,popcnt,crc32,sse4.2");
        assert_eq!(after(&["no-popcnt", "sse4.2"]), "sse3,ssse3,sse4.1,crc32,sse4.2");
        assert_eq!(after(&["sse4.2", "no-ssse3"]), "sse3");
        assert_eq!(after(&["arch=nehalem", "general-regs-only"]), "popcnt,cx16,sahf");
        assert_eq!(after(&["no-sse3", "ssse3"]), "sse3,ssse3");
        assert_eq!(after(&["no-ssse3", "arch=core2"]), "sse3,cx16,sahf");
        assert_eq!(after(&["arch=nehalem"]), "sse3,ssse3,sse4.1,popcnt,crc32,sse4.2,cx16,sahf");
        assert_eq!(after(&["arch=nehalem", "no-sse4.1"]), "sse3,ssse3,popcnt,cx16,sahf");
        assert_eq!(after(&["arch=amdfam10", "no-abm"]), after(&["arch=amdfam10", "no-abm", "no-lzcnt", "no-popcnt"]));
    }

    #[test]
    fn an_attribute_starts_from_the_unit_unless_it_names_an_architecture() {
        let unit = FeatureChoice::default().with_attribute(&PROCESSORS, "bmi,bmi2").unwrap();
        let read = |text| PROCESSORS.spell(unit.with_attribute(&PROCESSORS, text).unwrap().features(&PROCESSORS));
        assert_eq!(read("no-bmi2, aes"), "bmi,aes");
        assert_eq!(read("aes,arch=nocona"), "sse3,cx16");
    }
}
