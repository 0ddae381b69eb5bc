//! The variables in which libgcc describes the processor that a program runs on.

use super::features::FEATURES;
use crate::platform::{CpuCondition, CpuQueries, CpuTest};

pub(super) const CPU_QUERIES: CpuQueries = CpuQueries {
    initializer: "__cpu_indicator_init",
    supports: cpu_supports,
    is: cpu_is,
    dispatch_order: DISPATCH_ORDER,
};

/// The bits of libgcc that are not optional features, or that have another name here than their flags.
#[rustfmt::skip]
const OTHER_RUNTIME_BITS: &[(&str, u8)] = &[
    ("cmov", 0), ("sse", 3), ("sse2", 4), ("3dnowp", 39), ("cmpxchg16b", 46), ("cmpxchg8b", 47),
    ("fxsave", 51), ("ibt", 53), ("lahf_lm", 54), ("lm", 55), ("osxsave", 62), ("aeskle", 91),
    ("x86-64", 95), ("x86-64-v2", 96), ("x86-64-v3", 97), ("x86-64-v4", 98),
];

/// The first 32 bits are the fourth word of `__cpu_model`, and the rest are in `__cpu_features2`.
fn cpu_supports(name: &str) -> Option<CpuTest> {
    let place = match OTHER_RUNTIME_BITS.iter().find(|(known, _)| *known == name) {
        Some(&(_, place)) => place,
        None => FEATURES.iter().find(|feature| feature.name == name)?.runtime_bit?,
    };
    let condition = CpuCondition::HasBit(u32::from(place % 32));
    Some(match u64::from(place / 32) {
        0 => CpuTest { variable: "__cpu_model", offset: 12, condition },
        word => CpuTest { variable: "__cpu_features2", offset: (word - 1) * 4, condition },
    })
}

const VENDORS: &[(&str, u32)] = &[("intel", 1), ("amd", 2)];

#[rustfmt::skip]
const FAMILIES: &[(&str, u32)] = &[
    ("bonnell", 1), ("atom", 1), ("core2", 2), ("corei7", 3), ("amdfam10h", 4), ("amdfam10", 4), ("amdfam15h", 5),
    ("silvermont", 6), ("slm", 6), ("knl", 7), ("btver1", 8), ("btver2", 9), ("amdfam17h", 10), ("knm", 11),
    ("goldmont", 12), ("goldmont-plus", 13), ("tremont", 14), ("amdfam19h", 15),
];

#[rustfmt::skip]
const MODELS: &[(&str, u32)] = &[
    ("nehalem", 1), ("westmere", 2), ("sandybridge", 3), ("corei7-avx", 3), ("barcelona", 4), ("shanghai", 5),
    ("istanbul", 6), ("bdver1", 7), ("bdver2", 8), ("bdver3", 9), ("bdver4", 10), ("znver1", 11), ("ivybridge", 12),
    ("core-avx-i", 12), ("haswell", 13), ("core-avx2", 13), ("broadwell", 14), ("skylake", 15), ("skylake-avx512", 16),
    ("cannonlake", 17), ("icelake-client", 18), ("icelake-server", 19), ("znver2", 20), ("cascadelake", 21),
    ("tigerlake", 22), ("cooperlake", 23), ("sapphirerapids", 24), ("alderlake", 25), ("znver3", 26),
    ("rocketlake", 27),
];

/// The first three words of `__cpu_model` are the vendor, the family and the model.
fn cpu_is(name: &str) -> Option<CpuTest> {
    for (offset, names) in [(0, VENDORS), (4, FAMILIES), (8, MODELS)] {
        if let Some(&(_, number)) = names.iter().find(|(known, _)| *known == name) {
            return Some(CpuTest { variable: "__cpu_model", offset, condition: CpuCondition::Equals(number) });
        }
    }
    None
}

/// GCC's order: each architecture stands just before the best feature that it is known for.
#[rustfmt::skip]
const DISPATCH_ORDER: &[&str] = &[
    "x86-64-v4",
    "sapphirerapids", "rocketlake", "tigerlake", "icelake-server", "icelake-client", "cannonlake", "cooperlake",
    "cascadelake", "skylake-avx512", "knm", "knl", "avx512f",
    "x86-64-v3",
    "alderlake", "skylake", "broadwell", "haswell", "core-avx2", "znver3", "znver2", "znver1", "bdver4", "avx2", "bmi2",
    "bdver3", "bdver2", "fma", "bdver1", "xop", "fma4", "btver2", "bmi",
    "ivybridge", "core-avx-i", "sandybridge", "corei7-avx", "avx", "pclmul", "westmere", "aes",
    "x86-64-v2", "popcnt",
    "nehalem", "corei7", "tremont", "goldmont-plus", "goldmont", "silvermont", "slm", "sse4.2", "sse4.1",
    "barcelona", "amdfam10", "btver1", "sse4a", "core2", "bonnell", "atom", "ssse3", "sse3",
    "x86-64", "sse2", "sse", "mmx",
];
