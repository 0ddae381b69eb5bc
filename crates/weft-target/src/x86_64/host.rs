//! The features of the machine that Weft runs on, for `-march=native`. No other code depends on that machine.

use crate::features::{Features, Processors};

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn features(_: &Processors) -> Option<Features> {
    None
}

#[cfg(target_arch = "x86_64")]
pub(super) fn features(processors: &Processors) -> Option<Features> {
    use super::features::{AVX, AVX512F};

    let words = read_words();
    let mut lacking = Features::BASELINE;
    let mut all = Features::BASELINE;
    for feature in processors.features {
        all |= feature.bit;
        if words[usize::from(feature.reported.register)] >> feature.reported.bit & 1 == 0 {
            lacking |= feature.bit;
        }
    }

    // The wide registers are of use only if the kernel saves them, which these also ask.
    if !is_x86_feature_detected!("avx") {
        lacking |= AVX;
    }
    if !is_x86_feature_detected!("avx512f") {
        lacking |= AVX512F;
    }
    Some(all - processors.with_dependents(lacking))
}

/// Indexed by [`super::cpuid::Word`].
#[cfg(target_arch = "x86_64")]
fn read_words() -> [u32; 11] {
    use std::arch::x86_64::{__cpuid_count, CpuidResult};

    use super::cpuid::Word;

    const EXTENDED: u32 = 0x8000_0000;
    // The first leaf of each range gives the last. One beyond that would answer with another leaf's bits.
    let last_basic = __cpuid_count(0, 0).eax;
    let last_extended = __cpuid_count(EXTENDED, 0).eax;
    let ask = |leaf: u32, subleaf: u32| {
        let last = if leaf < EXTENDED { last_basic } else { last_extended };
        if leaf <= last { __cpuid_count(leaf, subleaf) } else { CpuidResult { eax: 0, ebx: 0, ecx: 0, edx: 0 } }
    };

    let leaf_7 = ask(7, 0);
    let extended = ask(EXTENDED + 1, 0);
    let mut words = [0; _];
    words[Word::Basic as usize] = ask(1, 0).ecx;
    words[Word::Leaf7B as usize] = leaf_7.ebx;
    words[Word::Leaf7C as usize] = leaf_7.ecx;
    words[Word::Leaf7D as usize] = leaf_7.edx;
    words[Word::Leaf7Sub1 as usize] = ask(7, 1).eax;
    words[Word::SavedState as usize] = ask(0xd, 1).eax;
    words[Word::Trace as usize] = ask(0x14, 0).ebx;
    words[Word::KeyLocker as usize] = ask(0x19, 0).ebx;
    words[Word::ExtendedC as usize] = extended.ecx;
    words[Word::ExtendedD as usize] = extended.edx;
    words[Word::Extended8 as usize] = ask(EXTENDED + 8, 0).ebx;
    words
}
