//! Sets of floats: two bounds, in an order that puts -0 below +0, and the signs that a NaN may have.
//!
//! Bounds are `f64` for every type. They are exact for `f32` and `f64`; for the wider types they are
//! rounded outward, and infinite bounds also stand for the finite numbers that `f64` cannot reach.

use super::number::Sign;
use bitflags::bitflags;
use std::cmp::{max_by, min_by};
use std::fmt;
use std::hash::{Hash, Hasher};
use weft_ir::Type;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Nans: u8 {
        const POSITIVE = 1;
        const NEGATIVE = 2;
    }
}

#[derive(Clone, Copy)]
pub struct Floats {
    low: f64,
    high: f64,
    pub nans: Nans,
    pub ty: Type,
}

impl Floats {
    /// The numbers of the type from `low` to `high`; neither is a NaN.
    pub fn new(ty: Type, mut low: f64, mut high: f64, nans: Nans) -> Floats {
        if ty == Type::F32 {
            let near_low = low as f32;
            let near_high = high as f32;
            low = f64::from(if f64::from(near_low) < low { near_low.next_up() } else { near_low });
            high = f64::from(if f64::from(near_high) > high { near_high.next_down() } else { near_high });
        }
        if low.total_cmp(&high).is_gt() {
            low = f64::INFINITY;
            high = f64::NEG_INFINITY;
        }
        Floats { low, high, nans, ty }
    }

    pub fn only(ty: Type, nans: Nans) -> Floats {
        Floats::new(ty, f64::INFINITY, f64::NEG_INFINITY, nans)
    }

    pub fn numbers(ty: Type) -> Floats {
        Floats::new(ty, f64::NEG_INFINITY, f64::INFINITY, Nans::empty())
    }

    pub fn full(ty: Type) -> Floats {
        Floats { nans: Nans::all(), ..Floats::numbers(ty) }
    }

    /// Everything with this sign bit.
    pub fn signed(ty: Type, sign: Sign) -> Floats {
        let positive = Floats::new(ty, 0.0, f64::INFINITY, Nans::POSITIVE);
        if sign == Sign::Negative { positive.negated() } else { positive }
    }

    pub fn constant(ty: Type, bits: u128) -> Floats {
        let magnitude = bits & !ty.sign_bit();
        let exactly = |number: f64| (number, number);
        let (low, high) = match ty {
            Type::F32 => exactly(f32::from_bits(magnitude as u32).into()),
            Type::F64 => exactly(f64::from_bits(magnitude as u64)),
            // The 80-bit format spells out its leading one; a pattern that lacks it is irregular.
            Type::F80 if magnitude >> 64 != 0 && magnitude >> 63 & 1 == 0 => return Floats::full(ty),
            Type::F80 => enclose((magnitude >> 64) as i32, magnitude << 65),
            _ => enclose((magnitude >> 112) as i32, magnitude << 16),
        };
        let set =
            if low.is_nan() { Floats::only(ty, Nans::POSITIVE) } else { Floats::new(ty, low, high, Nans::empty()) };
        if magnitude == bits { set } else { set.negated() }
    }

    /// Whether each bound can be any number of the type.
    pub fn is_exact(&self) -> bool {
        self.ty.bits() <= 64
    }

    /// Of the members that are not NaN.
    pub fn bounds(&self) -> Option<(f64, f64)> {
        if self.low <= self.high { Some((self.low, self.high)) } else { None }
    }

    pub fn may_be_nan(&self) -> bool {
        !self.nans.is_empty()
    }

    pub fn may_be_zero(&self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }

    pub fn may_be_infinite(&self) -> bool {
        self.low == f64::NEG_INFINITY || self.high == f64::INFINITY
    }

    pub fn is_empty(&self) -> bool {
        self.bounds().is_none() && !self.may_be_nan()
    }

    pub fn is_full(&self) -> bool {
        *self == Floats::full(self.ty)
    }

    pub fn as_constant(&self) -> Option<u128> {
        if !self.is_exact() || self.may_be_nan() || self.low.to_bits() != self.high.to_bits() {
            return None;
        }
        Some(if self.ty == Type::F32 { (self.low as f32).to_bits().into() } else { self.low.to_bits().into() })
    }

    pub fn with_nans(&self, nans: Nans) -> Floats {
        Floats { nans, ..*self }
    }

    pub fn negated(&self) -> Floats {
        let mut nans = Nans::empty();
        nans.set(Nans::POSITIVE, self.nans.contains(Nans::NEGATIVE));
        nans.set(Nans::NEGATIVE, self.nans.contains(Nans::POSITIVE));
        Floats { low: -self.high, high: -self.low, nans, ty: self.ty }
    }

    /// The members with this sign bit.
    pub fn half(&self, sign: Sign) -> Floats {
        self.intersection(&Floats::signed(self.ty, sign))
    }

    pub fn magnitudes(&self) -> Floats {
        self.half(Sign::Positive).union(&self.half(Sign::Negative).negated())
    }

    pub fn intersection(&self, other: &Floats) -> Floats {
        let low = max_by(self.low, other.low, f64::total_cmp);
        let high = min_by(self.high, other.high, f64::total_cmp);
        Floats::new(self.ty, low, high, self.nans & other.nans)
    }

    pub fn union(&self, other: &Floats) -> Floats {
        let low = min_by(self.low, other.low, f64::total_cmp);
        let high = max_by(self.high, other.high, f64::total_cmp);
        Floats { low, high, nans: self.nans | other.nans, ty: self.ty }
    }
}

/// The nearest doubles around a positive number with a 15-bit exponent. `fraction` is left-aligned.
fn enclose(exponent: i32, fraction: u128) -> (f64, f64) {
    // The bias of the exponent is 16383 here, and 1023 in a double.
    let rebiased = exponent - 16383 + 1023;
    match (exponent, rebiased) {
        (0, _) if fraction == 0 => (0.0, 0.0),
        (0x7fff, _) if fraction == 0 => (f64::INFINITY, f64::INFINITY),
        (0x7fff, _) => (f64::NAN, f64::NAN),
        (_, ..=0) => (0.0, f64::MIN_POSITIVE),
        (_, 0x7ff..) => (f64::MAX, f64::INFINITY),
        _ => {
            let below = f64::from_bits((rebiased as u64) << 52 | (fraction >> 76) as u64);
            (below, if fraction << 52 == 0 { below } else { below.next_up() })
        }
    }
}

impl PartialEq for Floats {
    fn eq(&self, other: &Floats) -> bool {
        let key = |set: &Floats| (set.low.to_bits(), set.high.to_bits(), set.nans, set.ty);
        key(self) == key(other)
    }
}

impl Eq for Floats {}

impl Hash for Floats {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.low.to_bits(), self.high.to_bits(), self.nans).hash(state);
    }
}

impl fmt::Debug for Floats {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bounds(), self.may_be_nan()) {
            (Some((low, high)), nan) => write!(out, "[{low:?}, {high:?}]{}", if nan { " or NaN" } else { "" }),
            (None, nan) => out.write_str(if nan { "NaN" } else { "nothing" }),
        }
    }
}
