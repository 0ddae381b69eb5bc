//! Which forms exist, what features each needs, and which prefix encodes it.

use weft_mach::{Class, Operand, Reg};
use weft_target::Features;
use weft_target::x86_64::features::{AVX, AVX512VL};

use super::encoding::Width;
use super::extensions::Traits;
use super::form::Form;
use super::registers::{LOW_VECTOR, VECTOR};
use super::shape::{Length, Masking, Modifier, Prefix};

/// Whether only an EVEX prefix can name the register.
fn is_upper(reg: Reg) -> bool {
    reg.as_physical().is_some_and(|reg| (VECTOR - LOW_VECTOR).contains(reg))
}

fn unless_absent(features: Features) -> Option<Features> {
    if features.is_baseline() { None } else { Some(features) }
}

impl Form {
    /// The form that a function with these features runs in its place. With AVX none is left in the encoding of
    /// SSE, since processors are slow to change between the two.
    #[inline]
    pub fn under(self, features: Features) -> Form {
        if features.contains(AVX) && self.length == Length::Legacy && self.has_lengths() {
            Form { length: Length::L128, ..self }
        } else {
            self
        }
    }

    /// Whether a function with these features can run it, at this width and length, with this masking and modifier.
    pub fn exists(self, features: Features) -> bool {
        let form = self.under(features);
        Prefix::ALL.into_iter().any(|prefix| form.is_allowed(prefix, features))
    }

    /// Whether its vector operands may be in `xmm16` to `xmm31` there.
    pub fn reaches_upper_registers(self, features: Features) -> bool {
        self.under(features).is_allowed(Prefix::Evex, features)
    }

    fn is_allowed(self, prefix: Prefix, features: Features) -> bool {
        self.needs(prefix).is_some_and(|needed| features.contains(needed))
    }

    /// What a processor needs to run it with this prefix; none if it cannot be encoded so.
    pub fn needs(self, prefix: Prefix) -> Option<Features> {
        if !self.op.has_width(self.width) || !self.has_its_length() {
            return None;
        }
        let extensions = self.op.extensions();
        let avx512 = extensions.avx512[self.width as usize];
        match (prefix, self.length) {
            (Prefix::Legacy | Prefix::Vex, _) if self.is_only_evex() => None,
            (Prefix::Legacy, Length::Legacy) if self.has(Traits::ON_MASKS) => Some(avx512),
            (Prefix::Legacy, Length::Legacy) if self.has_lengths() && self.row().is_spelled_extended() => None,
            (Prefix::Legacy, Length::Legacy) => Some(self.row().feature),
            (Prefix::Vex, Length::L128) => unless_absent(extensions.vex[0]),
            (Prefix::Vex, Length::L256) => unless_absent(extensions.vex[1]),
            (Prefix::Legacy | Prefix::Vex, _) | (Prefix::Evex, Length::Legacy) => None,
            (Prefix::Evex, _) if !self.has_its_masking() || !self.has_its_modifier() => None,
            (Prefix::Evex, _) if self.length == Length::L512 || self.has(Traits::LOWEST) => unless_absent(avx512),
            (Prefix::Evex, _) => Some(unless_absent(avx512)? | AVX512VL),
        }
    }

    /// The prefix for these physical operands: VEX where it can be, as the GNU assembler chooses.
    pub fn prefix_for(self, operands: &[Operand]) -> Prefix {
        if self.length == Length::Legacy {
            return Prefix::Legacy;
        }
        let has_upper_register = operands.iter().any(|operand| match *operand {
            Operand::Reg(reg) => is_upper(reg),
            Operand::Mem(mem) => is_upper(mem.index),
            _ => false,
        });
        if has_upper_register || self.needs(Prefix::Vex).is_none() { Prefix::Evex } else { Prefix::Vex }
    }

    fn has_lengths(self) -> bool {
        let extensions = self.op.extensions();
        let has_evex = !extensions.avx512[0].is_baseline() && !self.has(Traits::ON_MASKS);
        has_evex || !extensions.vex[0].is_baseline()
    }

    fn is_only_evex(self) -> bool {
        self.masking != Masking::None
            || self.modifier != Modifier::None
            || self.width <= Width::W16 && self.has(Traits::EVEX_16)
            || self.width == Width::W64 && self.has(Traits::EVEX_64)
    }

    fn has_its_length(self) -> bool {
        match self.length {
            Length::Legacy => true,
            Length::L128 => !self.has(Traits::ON_MASKS | Traits::FROM_256 | Traits::ONLY_512),
            Length::L256 => !self.has(Traits::ON_MASKS | Traits::ONLY_128 | Traits::ONLY_512),
            Length::L512 => !self.has(Traits::ON_MASKS | Traits::ONLY_128),
        }
    }

    fn has_its_masking(self) -> bool {
        let Some(destination) = self.row().fields.first() else { return false };
        match self.masking {
            Masking::None => true,
            _ if self.has(Traits::UNMASKED) => false,
            Masking::Merge => destination.class != Class::Mask,
            Masking::Zero => destination.role.is_def(),
        }
    }

    fn has_its_modifier(self) -> bool {
        match self.modifier {
            Modifier::None => true,
            Modifier::Broadcast => self.has(Traits::BCST) && self.width >= Width::W32,
            // The prefix has one field for both the length and the rounding.
            _ if self.length != Length::L512 && !self.has(Traits::LOWEST) => false,
            Modifier::NoExceptions => self.has(Traits::SAE),
            _ => self.has(Traits::ROUNDS) || self.has(Traits::ROUNDS_64) && self.width == Width::W64,
        }
    }
}
