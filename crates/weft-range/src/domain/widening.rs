//! Widening: a jump to a larger set, so that a search for a fixed point ends after a few guesses.

use super::floats::Floats;
use super::ints::Ints;
use super::number::{Number, Word};
use super::range::{Range, Set};
use weft_ir::Type;

impl Range {
    /// The next guess after this one, which `next` has outgrown. Neither is empty.
    pub fn widened(&self, next: &Range, ty: Type) -> Range {
        if ty == Type::PTR {
            return if next.is_non_zero() { Range::non_zero(ty) } else { Range::full(ty) };
        }
        match (self, next) {
            (Range(Set::Narrow(guess)), Range(Set::Narrow(next))) => widen_ints(guess, next).into(),
            (Range(Set::Wide(guess)), Range(Set::Wide(next))) => widen_ints(guess, next).into(),
            _ => widen_floats(self.floats(), next.floats()).into(),
        }
    }
}

/// Opens each side on which `next` outgrew `guess`, and keeps only the low bits that agree.
fn widen_ints<W: Word>(guess: &Ints<W>, next: &Ints<W>) -> Ints<W> {
    let width = guess.width();
    let (low, high) = guess.bounds::<W::Signed>();
    let (next_low, next_high) = next.bounds::<W::Signed>();

    let low = if next_low >= low {
        low
    } else if next_low >= Number::ZERO {
        Number::ZERO
    } else {
        Number::least(width)
    };
    let high = if next_high > high { Number::greatest(width) } else { high };

    let known = guess.known.either(next.known);
    Ints::between(width, low, high).knowing(known.keep(W::mask(known.fixed_low_bits())))
}

fn widen_floats(guess: &Floats, next: &Floats) -> Floats {
    let Some((low, high)) = guess.bounds() else { return guess.union(next) };
    let Some((next_low, next_high)) = next.bounds() else { return guess.union(next) };

    let low = if next_low.total_cmp(&low).is_ge() {
        low
    } else if next_low.is_sign_positive() {
        0.0
    } else {
        f64::NEG_INFINITY
    };
    let high = if next_high.total_cmp(&high).is_gt() { f64::INFINITY } else { high };
    Floats::new(guess.ty, low, high, guess.nans | next.nans)
}
