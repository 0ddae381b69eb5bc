//! Sets of optional instructions, and the table that gives their members a meaning.

use std::ops::{BitOr, BitOrAssign, Sub, SubAssign};

/// A set of one target's optional features. The empty set is the baseline, which all its processors have.
///
/// Bit `i` stands for row `i` of the target's [`Processors::features`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(u128);

impl Features {
    pub const BASELINE: Features = Features(0);

    pub(crate) const fn of_row(row: usize) -> Features {
        Features(1 << row)
    }

    pub const fn union(self, other: Features) -> Features {
        Features(self.0 | other.0)
    }

    /// Whether it has all of `other`.
    #[inline]
    pub const fn contains(self, other: Features) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub const fn is_baseline(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for Features {
    type Output = Features;

    fn bitor(self, other: Features) -> Features {
        self.union(other)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Features) {
        *self = self.union(other);
    }
}

impl Sub for Features {
    type Output = Features;

    fn sub(self, other: Features) -> Features {
        Features(self.0 & !other.0)
    }
}

impl SubAssign for Features {
    fn sub_assign(&mut self, other: Features) {
        *self = *self - other;
    }
}

/// One optional feature.
#[derive(Debug)]
pub struct Feature {
    /// The set of this feature alone.
    pub bit: Features,
    /// As a `-m` flag, a `target` attribute and the IR's text spell it.
    pub name: &'static str,
    /// The macro that tells a program of it.
    pub macro_name: Option<&'static str>,
    /// What it cannot do without. To turn one of these off turns it off too.
    pub requires: Features,
    /// What comes with it unless that is turned off by name.
    pub brings: Features,
    /// Where the processor tells of it. None if it is only a part of the feature that brings it, or is never asked.
    pub reported: Option<RegisterBit>,
    /// Its place among the bits that `__builtin_cpu_supports` reads.
    pub runtime_bit: Option<u8>,
}

/// A bit of one of the registers that identify a processor, each numbered as its target likes.
#[derive(Clone, Copy, Debug)]
pub struct RegisterBit {
    pub register: u8,
    pub bit: u8,
}

/// A kind of processor, as `-march=` names it.
#[derive(Debug)]
pub struct Architecture {
    pub names: &'static [&'static str],
    /// Without what these require and bring.
    pub features: Features,
    /// Its maker, as the processor names it.
    pub vendor: Option<&'static str>,
    /// The stem `s` stands for the macros `__s` and `__s__`, and for `__tune_s__` where code is tuned for it.
    pub macro_stems: &'static [&'static str],
    /// It stands for the processors of many kinds, so code is tuned for none of them.
    pub is_generic: bool,
    /// Wider vectors than this are slow on it, or slow down its clock.
    pub preferred_vector_bytes: Option<u32>,
}

/// A name that means one feature when it is turned on, and another when it is turned off.
#[derive(Debug)]
pub struct FeatureAlias {
    pub name: &'static str,
    pub on: &'static str,
    pub off: &'static str,
}

/// A name that turns features off, and has no opposite.
#[derive(Debug)]
pub struct Restriction {
    pub name: &'static str,
    pub off: Features,
}

/// The features of the baseline that a function gives up to keep out of some registers.
pub struct RegisterFeatures {
    /// Without it there are no vector registers.
    pub vector_registers: Features,
    /// Without it nothing is computed in them, but they are saved where a convention asks for that.
    pub vector_code: Features,
    /// Without it there is no stack of floats.
    pub float_stack: Features,
}

/// The intrinsics that convert between `float` and the bits of a `_Float16`.
#[derive(Clone, Copy)]
pub struct HalfConversions {
    pub features: Features,
    pub widen: &'static str,
    /// Its second argument says how to round.
    pub round: &'static str,
    /// The value of that argument which stands for the program's rounding mode.
    pub current_rounding: u8,
}

/// How the processors of one target differ.
pub struct Processors {
    pub features: &'static [Feature],
    pub aliases: &'static [FeatureAlias],
    pub restrictions: &'static [Restriction],
    /// The first is the default.
    pub architectures: &'static [Architecture],
    /// The features that every processor has, and that no function's set holds. To turn one off only hides its macro,
    /// unless it is among [`Self::register_features`].
    pub baseline: Features,
    pub register_features: RegisterFeatures,
    /// The features whose intrinsics Weft has. Programs reach for those when they find a feature's macro defined or its
    /// name accepted, so the others define none and are refused.
    pub supported: Features,
    /// What a compare-and-exchange of 16 bytes needs.
    pub wide_atomics: Features,
    pub half_conversions: Option<HalfConversions>,
    /// Whether these features can add to a product without rounding it.
    pub fuses_products: fn(Features) -> bool,
    /// The size of the widest vector that GCC passes in one register, given these features.
    pub vector_argument_bytes: fn(Features) -> u64,
    /// The most that `_Alignof` says of a type, and what `alloca` gives, given these features.
    pub biggest_alignment: fn(Features) -> u32,
    /// The macros that follow from [the enabled features](crate::FeatureChoice::enabled) besides their own.
    pub implied_macros: fn(Features) -> Vec<&'static str>,
    /// Likewise, with their bodies, those that the command line settles and no pragma changes.
    pub derived_macros: fn(Features) -> Vec<(&'static str, &'static str)>,
    /// What `-mtune=` takes besides the architectures and `native`.
    pub generic_tunings: &'static [&'static str],
    /// The items of a `target` attribute that change nothing. One that ends in `=` stands for all its values.
    pub inert_options: &'static [&'static str],
    /// Likewise those that GCC has and Weft refuses, unless they are inert.
    pub refused_options: &'static [&'static str],
    /// The features of the machine that Weft runs on, if that is one of these processors.
    pub of_host: fn() -> Option<Features>,
    /// Likewise the architecture that it is most like.
    pub host_architecture: fn() -> Option<&'static Architecture>,
}

impl Processors {
    pub fn feature(&self, name: &str) -> Option<&'static Feature> {
        self.features.iter().find(|feature| feature.name == name)
    }

    pub fn members(&self, set: Features) -> impl Iterator<Item = &'static Feature> + use<> {
        self.features.iter().filter(move |feature| set.contains(feature.bit))
    }

    /// The set and all that its members require, as far as that is beyond the baseline.
    pub fn with_requirements(&self, set: Features) -> Features {
        self.with_all_requirements(set) - self.baseline
    }

    pub(crate) fn with_all_requirements(&self, set: Features) -> Features {
        // A row requires only earlier rows, so one sweep backward finds them all.
        let mut all = set;
        for feature in self.features.iter().rev() {
            if all.contains(feature.bit) {
                all |= feature.requires;
            }
        }
        all
    }

    /// The set, and all that requires one of its members.
    pub fn with_dependents(&self, set: Features) -> Features {
        let mut all = set;
        for feature in self.features {
            if feature.requires - all != feature.requires {
                all |= feature.bit;
            }
        }
        all
    }

    /// What the members of the set bring.
    pub(crate) fn brought_by(&self, set: Features) -> Features {
        self.members(set).fold(Features::BASELINE, |all, feature| all | feature.brings)
    }

    pub fn architecture(&self, name: &str) -> Option<&'static Architecture> {
        self.architectures.iter().find(|architecture| architecture.names.contains(&name))
    }

    /// The names of the members, with commas between them.
    pub fn spell(&self, set: Features) -> String {
        let names: Vec<&str> = self.members(set).map(|feature| feature.name).collect();
        names.join(",")
    }

    /// Reads what [`Self::spell`] writes, and adds what the members require. Fails with a name that is unknown.
    pub fn read<'t>(&self, text: &'t str) -> Result<Features, &'t str> {
        let mut set = Features::BASELINE;
        for name in text.split_terminator(',') {
            set |= self.feature(name).ok_or(name)?.bit;
        }
        Ok(self.with_requirements(set))
    }
}
