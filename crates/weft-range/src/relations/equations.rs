//! The instructions whose result is a linear sum of their operands.
//!
//! `%y = add %x, 1` is always *congruent* to `x + 1`: the two are equal modulo the width. It is *exactly* that if the
//! instruction promises not to wrap, or if the ranges show how often it wraps.

use super::linear::{Atom, Linear, Reading};
use super::scope::Scope;
use crate::infer::Term;
use crate::limits;
use smallvec::SmallVec;
use weft_ir::{Op, Promises};

impl Scope<'_, '_> {
    /// A sum that equals the term modulo its width. Exact, in this reading, if the term promises not to wrap.
    pub fn congruent(&mut self, term: Term, reading: Reading) -> Option<Linear> {
        match self.func.op(term.value) {
            Op::Add => self.sum_of_operands(term, reading, 1),
            Op::Sub => self.sum_of_operands(term, reading, -1),
            Op::Mul => {
                let factor = self.second_operand(term, reading)?.as_number()?;
                self.operand(term, 0, reading)?.times(factor.try_into().ok()?)
            }
            Op::Shl => self.operand(term, 0, reading)?.times(self.power_of_count(term)?),
            Op::Xor if self.constant_operand(term, 1) == Some(-1) => {
                Some(self.operand(term, 0, reading)?.negated()?.offset(-1))
            }
            Op::Or | Op::Xor if self.has_disjoint_operands(term) => self.sum_of_operands(term, reading, 1),
            Op::SExt => self.operand(term, 0, Reading::Signed),
            Op::ZExt => self.operand(term, 0, Reading::Unsigned),
            Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::Expect => self.operand(term, 0, reading),
            Op::PtrAdd => self.operand(term, 0, reading)?.plus(1, &self.operand(term, 1, Reading::Signed)?),
            _ => None,
        }
    }

    fn sum_of_operands(&mut self, term: Term, reading: Reading, sign: i64) -> Option<Linear> {
        self.operand(term, 0, reading)?.plus(sign, &self.second_operand(term, reading)?)
    }

    /// A constant is taken as signed, so that adding all ones is subtracting one, unless a promise says otherwise.
    fn second_operand(&mut self, term: Term, reading: Reading) -> Option<Linear> {
        let is_exactly_unsigned =
            reading == Reading::Unsigned && self.func.promises(term.value).contains(Promises::NUW);
        match self.constant_operand(term, 1) {
            Some(number) if !is_exactly_unsigned => Some(Linear::number(number.into())),
            _ => self.operand(term, 1, reading),
        }
    }

    /// What a shift by a constant multiplies or divides by.
    pub fn power_of_count(&mut self, shift: Term) -> Option<i64> {
        let width = self.func.ty(shift.value).bits().min(i64::BITS - 1);
        let count = self.constant_operand(shift, 1)?;
        if (0..width.into()).contains(&count) { Some(1 << count) } else { None }
    }

    /// Whether no bit can be set in both operands, so that there would be no carry.
    fn has_disjoint_operands(&mut self, term: Term) -> bool {
        let mut clear_in_either = 0;
        for index in 0..2 {
            let operand = self.view.operand(term, index);
            let (zeros, _) = self.range(operand).known_bits();
            clear_in_either |= zeros;
        }
        clear_in_either == self.func.ty(term.value).mask()
    }

    /// A sum that equals the atom.
    fn exact(&mut self, atom: Atom) -> Option<Linear> {
        let term = atom.term;
        let promises = self.func.promises(term.value);
        let stays_in_object = self.func.op(term.value) == Op::PtrAdd && promises.contains(Promises::IN_RANGE);
        if promises.contains(Promises::NSW) && self.reads_as(atom, Reading::Signed) {
            return self.congruent(term, Reading::Signed);
        }
        if (promises.contains(Promises::NUW) || stays_in_object) && self.reads_as(atom, Reading::Unsigned) {
            return self.congruent(term, Reading::Unsigned);
        }

        // If all values of the sum wrap equally often, that many periods can be taken off.
        let least = self.type_bounds(atom).low;
        let width = self.func.ty(term.value).bits();
        for reading in [atom.reading, atom.reading.other()] {
            let sum = self.congruent(term, reading)?;
            let bounds = self.bounds(&sum);
            let wraps = (bounds.low - least) >> width;
            if wraps == (bounds.high - least) >> width {
                return Some(sum.offset(-(wraps << width)));
            }
        }
        None
    }

    pub fn expand(&mut self, sum: Linear) -> Linear {
        self.expand_while(sum, |_, _| true)
    }

    /// Replaces atoms by what they equal, the latest first, for as long as `go_on` says so of the new sum.
    pub fn expand_while(&mut self, mut sum: Linear, mut go_on: impl FnMut(&mut Self, &Linear) -> bool) -> Linear {
        let func = self.func;
        let mut opaque = SmallVec::<[Atom; limits::ATOMS]>::new();
        for _ in 0..limits::SUBSTITUTIONS {
            let may_expand = |atom: &Atom| func.op(atom.term.value).is_arithmetic() && !opaque.contains(atom);
            let Some(atom) = self.latest(sum.atoms().map(|(atom, _)| atom).filter(may_expand)) else { break };
            let Some(expanded) = self.exact(atom).and_then(|value| sum.substituted(atom, &value)) else {
                opaque.push(atom);
                continue;
            };

            sum = expanded;
            if !go_on(self, &sum) {
                break;
            }
        }
        sum
    }
}
