//! The machine that Weft runs on, for `-march=native`. No other code depends on that machine.

use super::features::{AVX, AVX512F, VAES, VPCLMULQDQ};
use crate::features::{Architecture, Features, Processors};

/// What the processor and the kernel say of themselves.
struct Identity {
    vendor: Vec<u8>,
    /// Indexed by [`super::cpuid::Word`].
    words: [u32; 12],
    saves_avx_registers: bool,
    saves_avx512_registers: bool,
}

pub(super) fn features(processors: &Processors) -> Option<Features> {
    Some(usable_features(processors, &identity()?))
}

pub(super) fn architecture(processors: &Processors) -> Option<&'static Architecture> {
    let identity = identity()?;
    Some(nearest_architecture(processors, &identity.vendor, usable_features(processors, &identity)))
}

fn usable_features(processors: &Processors, identity: &Identity) -> Features {
    let mut lacking = Features::BASELINE;
    let mut reported = Features::BASELINE;
    for feature in processors.features {
        let Some(place) = feature.reported else { continue };
        if identity.words[usize::from(place.register)] >> place.bit & 1 == 0 {
            lacking |= feature.bit;
        } else {
            reported |= feature.bit;
        }
    }

    // The wide registers are of use only if the kernel saves them when it switches tasks.
    if !identity.saves_avx_registers {
        lacking |= AVX | VAES | VPCLMULQDQ;
    }
    if !identity.saves_avx512_registers {
        lacking |= AVX512F;
    }
    let usable = reported - processors.with_dependents(lacking);
    usable | (processors.brought_by(usable) - lacking)
}

/// It goes by features and not by model numbers, so that it also has an answer for a processor that is newer than the
/// table. Firmware and hypervisors hide some features, so one that is missing only counts against an architecture.
fn nearest_architecture(processors: &Processors, vendor: &[u8], features: Features) -> &'static Architecture {
    let difference = |architecture: &&Architecture| {
        let own = processors.with_requirements(architecture.features);
        processors.members((own - features) | (features - own)).count()
    };
    let of_vendor = processors.architectures.iter().filter(|it| it.vendor.map(str::as_bytes) == Some(vendor));
    of_vendor.min_by_key(difference).unwrap_or(&processors.architectures[0])
}

#[cfg(not(target_arch = "x86_64"))]
fn identity() -> Option<Identity> {
    None
}

#[cfg(target_arch = "x86_64")]
fn identity() -> Option<Identity> {
    let first = std::arch::x86_64::__cpuid_count(0, 0);
    Some(Identity {
        vendor: [first.ebx, first.edx, first.ecx].map(u32::to_le_bytes).concat(),
        words: read_words(),
        saves_avx_registers: is_x86_feature_detected!("avx"),
        saves_avx512_registers: is_x86_feature_detected!("avx512f"),
    })
}

#[cfg(target_arch = "x86_64")]
fn read_words() -> [u32; 12] {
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

    let basic = ask(1, 0);
    let leaf_7 = ask(7, 0);
    let extended = ask(EXTENDED + 1, 0);
    let mut words = [0; _];
    words[Word::Basic as usize] = basic.ecx;
    words[Word::BasicD as usize] = basic.edx;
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

#[cfg(test)]
mod tests {
    use super::super::features::{AVX2, FMA, SSE4_2};
    use super::*;
    use crate::DEFAULT;

    #[test]
    fn registers_that_the_kernel_does_not_save_are_not_used() {
        let features = |saves_avx_registers| {
            let identity =
                Identity { vendor: Vec::new(), words: [!0; _], saves_avx_registers, saves_avx512_registers: false };
            usable_features(DEFAULT.processors, &identity)
        };
        assert!(features(true).contains(AVX2 | VAES) && !features(true).contains(AVX512F));
        assert!(features(false).contains(SSE4_2));
        assert!([AVX, AVX2, FMA, VAES].iter().all(|&feature| !features(false).contains(feature)));
    }

    #[test]
    fn a_host_is_known_by_its_features() {
        let processors = DEFAULT.processors;
        for architecture in processors.architectures {
            let Some(vendor) = architecture.vendor else { continue };
            let features = processors.with_requirements(architecture.features);
            let found = nearest_architecture(processors, vendor.as_bytes(), features);
            assert_eq!(found.features, architecture.features, "{}", architecture.names[0]);
        }
    }
}
