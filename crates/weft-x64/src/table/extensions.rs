//! The words after a row's `=>`. They say what VEX and EVEX forms it has, and what features those need.
//!
//! `AVX2 F BCST` is a row that has a VEX form at 128 bits with AVX and at 256 with AVX2, and an EVEX form with AVX-512F
//! that can broadcast. Unless a word says otherwise, a row has every length and can be masked, and EVEX below 512 bits
//! needs AVX-512VL too.

use weft_target::Features;
use weft_target::x86_64::features as has;

bitflags::bitflags! {
    /// Each is explained at the word of the same name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        const ONLY_128 = 1;
        const FROM_256 = 1 << 1;
        const ONLY_512 = 1 << 2;
        const LOWEST = 1 << 3;
        const UNMASKED = 1 << 4;
        const BCST = 1 << 5;
        const SAE = 1 << 6;
        const ROUNDS = 1 << 7;
        const ROUNDS_64 = 1 << 8;
        const W1 = 1 << 9;
        const EVEX_16 = 1 << 10;
        const EVEX_64 = 1 << 11;
        const BY_LANE = 1 << 12;
        const ON_MASKS = 1 << 13;
        const VEX_W1 = 1 << 14;
    }
}

/// What a row's words add up to. The baseline stands for a form that it lacks.
#[derive(Clone, Copy, Debug)]
pub struct Extensions {
    /// At 128 and at 256 bits.
    pub vex: [Features; 2],
    /// At each width.
    pub avx512: [Features; 4],
    pub traits: Traits,
}

const ABSENT: Features = Features::BASELINE;
const NOTHING: Extensions = Extensions { vex: [ABSENT; 2], avx512: [ABSENT; 4], traits: Traits::empty() };

impl Extensions {
    pub const fn of(words: &[Extensions]) -> Extensions {
        let [word, rest @ ..] = words else { return NOTHING };
        let mut all = Extensions::of(rest);
        all.traits = all.traits.union(word.traits);
        if !word.vex[0].is_baseline() {
            all.vex = word.vex;
        }
        if !word.avx512[0].is_baseline() {
            all.avx512 = word.avx512;
        }
        all
    }
}

const fn vex(at_128: Features, at_256: Features) -> Extensions {
    Extensions { vex: [at_128, at_256], ..NOTHING }
}

const fn evex(features: Features) -> Extensions {
    by_width([features; 4])
}

const fn by_width(avx512: [Features; 4]) -> Extensions {
    Extensions { avx512, ..NOTHING }
}

const fn word(traits: Traits) -> Extensions {
    Extensions { traits, ..NOTHING }
}

pub const AVX: Extensions = vex(has::AVX, has::AVX);
/// An instruction on integers that AVX2 has lengthened.
pub const AVX2: Extensions = vex(has::AVX, has::AVX2);
pub const NEW_IN_AVX2: Extensions = vex(has::AVX2, has::AVX2);
pub const FMA: Extensions = vex(has::FMA, has::FMA);
pub const FMA4: Extensions = vex(has::FMA4, has::FMA4);
pub const F16C: Extensions = vex(has::F16C, has::F16C);
pub const AVX_VNNI: Extensions = vex(has::AVXVNNI, has::AVXVNNI);
pub const AVX_AES: Extensions = vex(has::AVX.union(has::AES), has::AVX.union(has::VAES));
pub const AVX_PCLMUL: Extensions = vex(has::AVX.union(has::PCLMUL), has::AVX.union(has::VPCLMULQDQ));
pub const AVX_GFNI: Extensions = vex(has::AVX.union(has::GFNI), has::AVX.union(has::GFNI));

/// The foundation of AVX-512. Where the row has lanes of 8 or 16 bits to choose, those need BW.
pub const F: Extensions = by_width([has::AVX512BW, has::AVX512BW, has::AVX512F, has::AVX512F]);
pub const BW: Extensions = evex(has::AVX512BW);
pub const DQ: Extensions = evex(has::AVX512DQ);
pub const CD: Extensions = evex(has::AVX512CD);
pub const IFMA: Extensions = evex(has::AVX512IFMA);
pub const VBMI: Extensions = evex(has::AVX512VBMI);
pub const VBMI2: Extensions = evex(has::AVX512VBMI2);
pub const VNNI: Extensions = evex(has::AVX512VNNI);
pub const BITALG: Extensions = evex(has::AVX512BITALG);
pub const VAES: Extensions = evex(has::AVX512F.union(has::VAES));
pub const VPCLMULQDQ: Extensions = evex(has::AVX512F.union(has::VPCLMULQDQ));
pub const GFNI: Extensions = evex(has::AVX512F.union(has::GFNI));
/// These name the features from the narrowest lanes to the widest.
pub const BW_DQ: Extensions = by_width([has::AVX512BW, has::AVX512BW, has::AVX512DQ, has::AVX512DQ]);
pub const DQ_BW: Extensions = by_width([has::AVX512DQ, has::AVX512DQ, has::AVX512BW, has::AVX512BW]);
pub const DQ_F_BW: Extensions = by_width([has::AVX512DQ, has::AVX512F, has::AVX512BW, has::AVX512BW]);
pub const VBMI_BW_F: Extensions = by_width([has::AVX512VBMI, has::AVX512BW, has::AVX512F, has::AVX512F]);
pub const VBMI2_F: Extensions = by_width([has::AVX512VBMI2, has::AVX512VBMI2, has::AVX512F, has::AVX512F]);
pub const BITALG_VPOPCNTDQ: Extensions =
    by_width([has::AVX512BITALG, has::AVX512BITALG, has::AVX512VPOPCNTDQ, has::AVX512VPOPCNTDQ]);

pub const ONLY_128: Extensions = word(Traits::ONLY_128);
pub const FROM_256: Extensions = word(Traits::FROM_256);
pub const ONLY_512: Extensions = word(Traits::ONLY_512);
/// It works on one lane. So it has only 128 bits, and needs no AVX-512VL for them.
pub const LOWEST: Extensions = word(Traits::LOWEST.union(Traits::ONLY_128));
pub const UNMASKED: Extensions = word(Traits::UNMASKED);
/// It can broadcast from memory, unless the row's width is 8 or 16 bits.
pub const BCST: Extensions = word(Traits::BCST);
/// It can suppress all exceptions, at 512 bits or on one lane.
pub const SAE: Extensions = word(Traits::SAE);
/// It can choose its rounding there.
pub const ROUNDS: Extensions = word(Traits::ROUNDS);
/// The same, but only at a width of 64 bits, since the narrower form is exact.
pub const ROUNDS_64: Extensions = word(Traits::ROUNDS_64);
/// Its EVEX form sets the W bit. A row with widths to choose does so at 64 bits without this word.
pub const W1: Extensions = word(Traits::W1);
/// Its VEX form does too.
pub const VEX_W1: Extensions = word(Traits::VEX_W1.union(Traits::W1));
/// The widths up to 16 bits have only the EVEX form.
pub const EVEX_16: Extensions = word(Traits::EVEX_16);
/// The width of 64 bits has only the EVEX form.
pub const EVEX_64: Extensions = word(Traits::EVEX_64);
/// It touches only as much memory as the mask selects, so a short displacement counts lanes and not vectors.
pub const BY_LANE: Extensions = word(Traits::BY_LANE);
/// It works on mask registers, and has no length to choose. The features are those of its only form.
pub const ON_MASKS: Extensions = word(Traits::ON_MASKS);
