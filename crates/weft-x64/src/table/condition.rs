//! The sixteen tests of the flags.

use weft_mach::{Condition, Operand};

/// A condition code, under its hardware number. `B` and `A` are unsigned, `L` and `G` signed.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Cc { O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G }

impl Cc {
    pub const ALL: [Cc; 16] = {
        use Cc::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
    };

    /// Conditions numbered from 16 are free for tests that take two branches.
    pub fn from_condition(condition: Condition) -> Option<Cc> {
        Cc::ALL.get(usize::from(condition.0)).copied()
    }

    pub fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][self as usize]
    }

    pub const fn inverted(self) -> Cc {
        Cc::ALL[self as usize ^ 1]
    }

    /// For an equality or an ordering, the same test after a comparison with exchanged operands.
    pub const fn swapped(self) -> Cc {
        match self {
            Cc::B => Cc::A,
            Cc::A => Cc::B,
            Cc::Be => Cc::Ae,
            Cc::Ae => Cc::Be,
            Cc::L => Cc::G,
            Cc::G => Cc::L,
            Cc::Le => Cc::Ge,
            Cc::Ge => Cc::Le,
            other => other,
        }
    }
}

impl From<Cc> for Condition {
    fn from(cc: Cc) -> Condition {
        Condition(cc as u8)
    }
}

impl From<Cc> for Operand {
    fn from(cc: Cc) -> Operand {
        Operand::Condition(cc.into())
    }
}
