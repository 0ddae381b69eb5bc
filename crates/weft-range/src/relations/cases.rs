//! The instructions whose result is no linear sum, but is one case by case, or is bounded by one.
//!
//! | Instruction | Cases |
//! |---|---|
//! | `r = min(a, b)` | If `a <= b` then `r = a`, and otherwise `r = b` |
//! | `r = a % b` | `r < b` and `r <= a`, where those are not negative |
//! | `r = a / 4` | `0 <= a - 4r <= 3`, where `a` is not negative |
//! | `r = a & m` | `r <= a`, and `a - r` is at most the bits that may be cleared |

use super::linear::{Atom, Bound, Linear, Reading};
use super::scope::{Claim, Scope};
use crate::engine::Stride;
use crate::infer::{Comparison, Term};
use crate::limits;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Edge, Op, Promises, Value};

pub type Facts = SmallVec<[Linear; 2]>;

/// One of the ways that a value can have come about.
pub struct Case {
    /// The claim that selects it.
    pub guard: Option<Linear>,
    /// What the value then equals.
    pub value: Option<Linear>,
    /// What then holds of it.
    pub facts: Facts,
}

pub type Cases = SmallVec<[Case; 2]>;

impl Case {
    fn equal_to(guard: Option<Linear>, value: Linear) -> Case {
        Case { guard, value: Some(value), facts: Facts::new() }
    }

    fn bounded_by(guard: Option<Linear>, facts: Facts) -> Case {
        Case { guard, value: None, facts }
    }
}

/// A sum that relates a loop-carried value to a counter, and is at most zero.
pub enum CounterBound {
    Known(Linear),
    /// It has yet to be proven by induction.
    Conjectured(Linear),
}

fn always(facts: Facts) -> Option<Cases> {
    Some(smallvec![Case::bounded_by(None, facts)])
}

impl Scope<'_, '_> {
    pub fn cases(&mut self, atom: Atom) -> Option<Cases> {
        let op = self.func.op(atom.term.value);
        match op {
            Op::Select => return self.select_cases(atom),
            Op::And | Op::Or => return self.mask_cases(atom),
            _ => {}
        }

        let reading = Reading::of(op)?;
        if !self.reads_as(atom, reading) {
            return None;
        }
        match op {
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => self.extreme_cases(atom.term, reading),
            Op::Abs if self.is_non_negative(atom.term) => {
                let operand = self.operand(atom.term, 0, Reading::Signed)?;
                let negated = Case::equal_to(Some(operand), operand.negated()?);
                Some(smallvec![negated, Case::equal_to(operand.denied(), operand)])
            }
            Op::LShr | Op::AShr | Op::UDiv | Op::SDiv => self.quotient_cases(atom, reading),
            Op::URem | Op::SRem => self.remainder_cases(atom, reading),
            _ => None,
        }
    }

    fn select_cases(&mut self, atom: Atom) -> Option<Cases> {
        let guard = self.select_guard(atom.term);
        let if_true = self.operand(atom.term, 1, atom.reading)?;
        let if_false = self.operand(atom.term, 2, atom.reading)?;
        let denied = guard.as_ref().and_then(Linear::denied);
        Some(smallvec![Case::equal_to(guard, if_true), Case::equal_to(denied, if_false)])
    }

    /// A select's condition, if it is an inequality.
    fn select_guard(&mut self, select: Term) -> Option<Linear> {
        let test = self.view.operand(select, 0);
        let op = self.func.op(test.value);
        if !op.is_int_comparison() {
            return None;
        }

        let left = self.view.operand(test, 0);
        let right = self.view.operand(test, 1);
        match self.claim(Comparison { op, left, right, truth: true }, Reading::Signed)? {
            Claim::AtMostZero(claim) => Some(claim),
            Claim::Zero(_) | Claim::NonZero(_) => None,
        }
    }

    fn extreme_cases(&mut self, term: Term, reading: Reading) -> Option<Cases> {
        let left = self.operand(term, 0, reading)?;
        let right = self.operand(term, 1, reading)?;
        let difference = left.minus(&right)?;
        let is_minimum = matches!(self.func.op(term.value), Op::SMin | Op::UMin);
        let left_wins = if is_minimum { difference } else { difference.negated()? };
        Some(smallvec![Case::equal_to(left_wins.denied(), right), Case::equal_to(Some(left_wins), left)])
    }

    /// An `and` lowers each operand by the bits that it clears, and an `or` raises it by those that it sets.
    fn mask_cases(&mut self, atom: Atom) -> Option<Cases> {
        let term = atom.term;
        let clears = self.func.op(term.value) == Op::And;
        let ty = self.func.ty(term.value);

        let mut facts = Facts::new();
        for index in 0..2 {
            let operand = self.view.operand(term, index);
            let other = self.view.operand(term, 1 - index);
            let (zeros, ones) = self.range(operand).known_bits();
            let (other_zeros, other_ones) = self.range(other).known_bits();
            let changed_bits = ty.mask() & if clears { !zeros & !other_ones } else { !ones & !other_zeros };

            // A change of the sign bit goes the other way in the signed reading.
            let reading = if changed_bits & ty.sign_bit() == 0 { atom.reading } else { Reading::Unsigned };
            if self.func.op(operand.value) == Op::Const || !self.reads_as(atom, reading) {
                continue;
            }
            let rise = Linear::of(atom).minus(&self.read(operand, reading)?)?;
            let change = if clears { rise.negated()? } else { rise };
            facts.push(change.negated()?);
            facts.push(change.offset(-(changed_bits as i128)));
        }
        always(facts)
    }

    fn remainder_cases(&mut self, atom: Atom, reading: Reading) -> Option<Cases> {
        let remainder = Linear::of(atom);
        let dividend = self.operand(atom.term, 0, reading)?;
        let divisor = self.operand(atom.term, 1, reading)?;

        let mut facts = Facts::new();
        if self.bounds(&divisor).low >= 0 {
            facts.push(remainder.minus(&divisor)?.offset(1));
        }
        if self.bounds(&dividend).low >= 0 {
            facts.push(remainder.minus(&dividend)?);
        }
        always(facts)
    }

    /// For a division or a right shift.
    fn quotient_cases(&mut self, atom: Atom, reading: Reading) -> Option<Cases> {
        let term = atom.term;
        let op = self.func.op(term.value);
        let quotient = Linear::of(atom);
        let dividend = self.operand(term, 0, reading)?;
        let is_shift = matches!(op, Op::LShr | Op::AShr);
        let constant = if is_shift { self.power_of_count(term) } else { self.constant_operand(term, 1) };

        let Some(divisor) = constant.filter(|&divisor| divisor > 0) else {
            let divisor = self.operand(term, 1, reading)?;
            let shrinks = self.bounds(&dividend).low >= 0 && (is_shift || self.bounds(&divisor).low >= 0);
            return if shrinks { always(smallvec![quotient.minus(&dividend)?]) } else { None };
        };

        // Rounding down leaves a remainder from zero to just below the divisor; rounding up, the opposite.
        let remainder = dividend.plus(-divisor, &quotient)?;
        let is_exact = self.func.promises(term.value).contains(Promises::EXACT);
        let slack = if is_exact { 0 } else { i128::from(divisor) - 1 };
        let rounded_down = smallvec![remainder.negated()?, remainder.offset(-slack)];
        if op != Op::SDiv || self.bounds(&dividend).low >= 0 {
            return always(rounded_down);
        }

        let rounded_up = smallvec![remainder.negated()?.offset(-slack), remainder];
        let is_negative = dividend.offset(1);
        Some(smallvec![
            Case::bounded_by(is_negative.denied(), rounded_down),
            Case::bounded_by(Some(is_negative), rounded_up),
        ])
    }

    /// Bounds a loop-carried value by a counter of the same loop: both have moved for the same number of iterations.
    /// If `i` goes up by 1 and `j` by at most 3, then `j - j0 <= 3 * (i - i0)`.
    ///
    /// A value that is sometimes set afresh, such as the index of a ring buffer, is conjectured to rise by at most 1.
    pub fn bound_by_counter(&mut self, atom: Atom, bound: Bound) -> Option<CounterBound> {
        let func = self.func;
        let value = atom.term.value;
        let engine = self.view.engine();
        let header = engine.home(value);
        let others = func.parameters(header).iter().filter(|&&other| other != value && func.op(other) == Op::Param);
        let mut others = others.take(limits::COUNTERS).peekable();
        others.peek()?;

        let known_stride = engine.stride(value);
        let stride = match known_stride {
            Some(stride) => stride,
            None if bound == Bound::Upper && func.ty(value).is_int() => Stride { low: 1, high: 1, may_wrap: false },
            None => return None,
        };
        if stride.may_wrap || atom.reading != Reading::Signed {
            return None;
        }
        let [entry] = engine.edges_into(header, false)[..] else { return None };
        let is_steady = |stride: &Stride| stride.low == stride.high && stride.low != 0 && !stride.may_wrap;
        let (counter, step) = others.find_map(|&other| Some((other, engine.stride(other).filter(is_steady)?.low)))?;

        // With the counter's direction taken out: |step| * (value moved) - stride * (counter moved).
        let extreme_stride = if bound == Bound::Upper { stride.high } else { stride.low };
        let rate = i64::try_from(extreme_stride * step.signum()).ok()?;
        let scaled = self.distance_moved(value, entry)?.times(step.abs().try_into().ok()?)?;
        let excess = scaled.plus(rate.checked_neg()?, &self.distance_moved(counter, entry)?)?;
        let claim = if bound == Bound::Upper { excess } else { excess.negated()? };
        Some(if known_stride.is_some() { CounterBound::Known(claim) } else { CounterBound::Conjectured(claim) })
    }

    /// A loop header's parameter, less what it was on entry.
    fn distance_moved(&mut self, parameter: Value, entry: Edge) -> Option<Linear> {
        let start = self.func.argument_for(entry, parameter);
        self.read(parameter.into(), Reading::Signed)?.minus(&self.read(start.into(), Reading::Signed)?)
    }
}
