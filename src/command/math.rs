//! The flags about floating point, and what they come to together. The rules are GCC 12's.

use weft_c::ComplexRules;
use weft_ir::FunctionFlags;

/// A flag that is on or off, under the name of its positive form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MathFlag {
    Fast,
    Unsafe,
    Errno,
    Trapping,
    Rounding,
    SignedZeros,
    Associative,
    Reciprocal,
    FiniteOnly,
    LimitedRange,
    FortranRules,
}

/// What was said about floating point.
#[derive(Clone, Debug, Default)]
pub struct Math {
    /// In order, with only the last word on each.
    flags: Vec<(MathFlag, bool)>,
    pub contracts: Option<bool>,
    /// `-Ofast`, which any flag overrules wherever it stands.
    pub is_fast_level: bool,
    /// The dialect is strict ISO C.
    pub is_iso: bool,
}

/// What holds once all the flags are read.
#[derive(Default)]
pub struct MathRules {
    pub flags: FunctionFlags,
    pub ignores_errno: bool,
    pub has_limited_range: bool,
    pub has_fortran_rules: bool,
    /// `-fassociative-math` was given, but signed zeros or traps rule it out.
    pub overrules_association: bool,
    /// `-ffast-math` lifts what the ISO dialects ask of precision, and its parts do not.
    has_iso_precision: bool,
}

impl Math {
    pub fn set(&mut self, flag: MathFlag, on: bool) {
        self.flags.retain(|&(earlier, _)| earlier != flag);
        self.flags.push((flag, on));
    }

    /// Whether the program starts by making the processor take subnormal numbers for zero.
    pub fn flushes_subnormals(&self) -> bool {
        let asks = |&(flag, on): &(MathFlag, bool)| on && matches!(flag, MathFlag::Fast | MathFlag::Unsafe);
        self.is_fast_level || self.flags.iter().any(asks)
    }

    pub fn rules(&self) -> MathRules {
        let mut rules = MathRules { has_iso_precision: self.is_iso, ..MathRules::default() };
        if self.is_fast_level {
            rules.apply(MathFlag::Fast, true);
        }
        for &(flag, on) in &self.flags {
            rules.apply(flag, on);
        }

        let association_needs = FunctionFlags::NO_TRAPPING_MATH | FunctionFlags::NO_SIGNED_ZEROS;
        if rules.flags.contains(FunctionFlags::ASSOCIATIVE_MATH) && !rules.flags.contains(association_needs) {
            rules.flags -= FunctionFlags::ASSOCIATIVE_MATH;
            rules.overrules_association = true;
        }

        let contracts_by_default = !self.is_iso || rules.flags.contains(FunctionFlags::UNSAFE_MATH);
        rules.flags.set(FunctionFlags::CONTRACT, self.contracts.unwrap_or(contracts_by_default));
        rules
    }

    /// Whether arithmetic keeps to IEEE 754, as `__GCC_IEC_559` tells.
    pub fn keeps_to_ieee(&self) -> bool {
        let flags = self.rules().flags;
        let contracts_against_iso = self.is_iso && flags.contains(FunctionFlags::CONTRACT);
        !flags.intersects(FunctionFlags::FAST_MATH) && !contracts_against_iso
    }
}

impl MathRules {
    /// The function flags that these rules decide.
    pub const FLAGS: FunctionFlags = FunctionFlags::FAST_MATH
        .union(FunctionFlags::NO_TRAPPING_MATH)
        .union(FunctionFlags::ROUNDING_MATH)
        .union(FunctionFlags::CONTRACT);

    fn apply(&mut self, flag: MathFlag, on: bool) {
        match flag {
            MathFlag::Fast => {
                self.apply(MathFlag::Unsafe, on);
                self.apply(MathFlag::FiniteOnly, on);
                self.apply(MathFlag::Errno, !on);
                // The negative form does not take these back.
                if on {
                    self.apply(MathFlag::Rounding, false);
                    self.apply(MathFlag::LimitedRange, true);
                    self.has_iso_precision = false;
                }
            }
            MathFlag::Unsafe => {
                self.flags.set(FunctionFlags::UNSAFE_MATH, on);
                self.apply(MathFlag::Trapping, !on);
                self.apply(MathFlag::SignedZeros, !on);
                self.apply(MathFlag::Associative, on);
                self.apply(MathFlag::Reciprocal, on);
            }
            MathFlag::Errno => self.ignores_errno = !on,
            MathFlag::Trapping => self.flags.set(FunctionFlags::NO_TRAPPING_MATH, !on),
            MathFlag::Rounding => self.flags.set(FunctionFlags::ROUNDING_MATH, on),
            MathFlag::SignedZeros => self.flags.set(FunctionFlags::NO_SIGNED_ZEROS, !on),
            MathFlag::Associative => self.flags.set(FunctionFlags::ASSOCIATIVE_MATH, on),
            MathFlag::Reciprocal => self.flags.set(FunctionFlags::RECIPROCAL_MATH, on),
            MathFlag::FiniteOnly => self.flags.set(FunctionFlags::FINITE_MATH_ONLY, on),
            MathFlag::LimitedRange => self.has_limited_range = on,
            MathFlag::FortranRules => self.has_fortran_rules = on,
        }
    }

    pub fn complex_rules(&self) -> ComplexRules {
        if self.has_fortran_rules {
            ComplexRules::Fortran
        } else if self.has_limited_range {
            ComplexRules::LimitedRange
        } else {
            ComplexRules::AnnexG
        }
    }

    /// Each macro that is 1 under some rules, and whether it is under these.
    pub fn macros(&self) -> [(bool, &'static str); 8] {
        let has = |flags| self.flags.contains(flags);
        let needed_for_fast = FunctionFlags::UNSAFE_MATH
            | FunctionFlags::FINITE_MATH_ONLY
            | FunctionFlags::NO_SIGNED_ZEROS
            | FunctionFlags::NO_TRAPPING_MATH;
        [
            (has(needed_for_fast) && self.ignores_errno && !self.has_iso_precision, "__FAST_MATH__"),
            (self.ignores_errno, "__NO_MATH_ERRNO__"),
            (has(FunctionFlags::FINITE_MATH_ONLY), "__FINITE_MATH_ONLY__"),
            (has(FunctionFlags::ASSOCIATIVE_MATH), "__ASSOCIATIVE_MATH__"),
            (has(FunctionFlags::RECIPROCAL_MATH), "__RECIPROCAL_MATH__"),
            (has(FunctionFlags::NO_SIGNED_ZEROS), "__NO_SIGNED_ZEROS__"),
            (has(FunctionFlags::NO_TRAPPING_MATH), "__NO_TRAPPING_MATH__"),
            (has(FunctionFlags::ROUNDING_MATH), "__ROUNDING_MATH__"),
        ]
    }
}
