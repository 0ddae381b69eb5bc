//! What an instruction says about its result and its operands, as linear equations and inequalities.

use super::linear::{Atom, Linear};
use super::scope::{Claim, Scope};
use crate::engine::Stride;
use crate::infer::{Comparison, Term};
use crate::limits;
use smallvec::{SmallVec, smallvec};
use weft_ir::{Op, Promises};

pub type Facts = SmallVec<[Linear; 2]>;

/// One of the ways that a value can have come about.
#[derive(Default)]
pub struct Case {
    /// The claim that selects it.
    pub guard: Option<Linear>,
    pub value: Option<Linear>,
    pub facts: Facts,
}

pub type Cases = SmallVec<[Case; 2]>;

fn bounded_by(facts: Facts) -> Option<Cases> {
    Some(smallvec![Case { facts, ..Case::default() }])
}

impl Scope<'_, '_> {
    /// The least and the greatest number that the atom's type has in its reading.
    pub fn limits(&self, atom: Atom) -> (i128, i128) {
        let mask = self.func.ty(atom.term.value).mask() as i128;
        if atom.signed { (-(mask + 1) / 2, mask / 2) } else { (0, mask) }
    }

    /// Whether the atom is the term's number in this reading.
    fn reads_as(&mut self, atom: Atom, signed: bool) -> bool {
        atom.signed == signed || self.is_non_negative(atom.term)
    }

    fn constant_operand(&mut self, term: Term, index: usize) -> Option<i64> {
        self.func.as_i64(self.view.operand(term, index).value)
    }

    fn power_of_count(&mut self, shift: Term) -> Option<i64> {
        let width = self.func.ty(shift.value).bits().min(63);
        self.constant_operand(shift, 1).filter(|count| (0..width.into()).contains(count)).map(|count| 1 << count)
    }

    /// A sum that equals the term modulo its width. Exact, in this reading, if the term promises not to wrap.
    pub fn congruent(&mut self, term: Term, signed: bool) -> Option<Linear> {
        let exactly_unsigned = !signed && self.func.promises(term.value).contains(Promises::NUW);
        let second = |scope: &mut Self| match scope.constant_operand(term, 1) {
            Some(number) if !exactly_unsigned => Some(Linear::number(number.into())),
            _ => scope.operand(term, 1, signed),
        };
        match self.func.op(term.value) {
            Op::Add => self.operand(term, 0, signed)?.plus(1, &second(self)?),
            Op::Sub => self.operand(term, 0, signed)?.minus(&second(self)?),
            Op::Mul => {
                let factor = second(self)?.as_number()?;
                self.operand(term, 0, signed)?.times(factor.try_into().ok()?)
            }
            Op::Shl => self.operand(term, 0, signed)?.times(self.power_of_count(term)?),
            Op::Xor if self.constant_operand(term, 1) == Some(-1) => {
                Some(self.operand(term, 0, signed)?.times(-1)?.offset(-1))
            }
            Op::Or | Op::Xor if self.shared_bits(term) == 0 => self.operand(term, 0, signed)?.plus(1, &second(self)?),
            Op::SExt => self.operand(term, 0, true),
            Op::ZExt => self.operand(term, 0, false),
            Op::Trunc | Op::PtrToInt | Op::IntToPtr | Op::Expect => self.operand(term, 0, signed),
            Op::PtrAdd => self.operand(term, 0, signed)?.plus(1, &self.operand(term, 1, true)?),
            _ => None,
        }
    }

    /// The bits that may be set in each operand.
    fn possible_bits(&mut self, term: Term) -> [u128; 2] {
        [0, 1].map(|index| {
            let operand = self.view.operand(term, index);
            !self.range(operand).known_bits().0 & self.func.ty(term.value).mask()
        })
    }

    fn shared_bits(&mut self, term: Term) -> u128 {
        let [left, right] = self.possible_bits(term);
        left & right
    }

    /// A sum that equals the atom.
    pub fn exact(&mut self, atom: Atom) -> Option<Linear> {
        let (term, promises) = (atom.term, self.func.promises(atom.term.value));
        let unsigned_promise =
            if self.func.op(term.value) == Op::PtrAdd { Promises::IN_RANGE } else { Promises::empty() };
        if promises.contains(Promises::NSW) && self.reads_as(atom, true) {
            return self.congruent(term, true);
        } else if promises.intersects(Promises::NUW | unsigned_promise) && self.reads_as(atom, false) {
            return self.congruent(term, false);
        }
        // The sum must keep within one stretch of numbers that wrap alike.
        let (least, greatest) = self.limits(atom);
        let (width, period) = (self.func.ty(term.value).bits(), greatest - least + 1);
        for signed in [atom.signed, !atom.signed] {
            let sum = self.congruent(term, signed)?;
            let (low, high) = self.bounds(&sum);
            if (low - least) >> width == (high - least) >> width {
                return Some(sum.offset(-((low - least) >> width) * period));
            }
        }
        None
    }

    /// Replaces atoms by what they equal, the latest first, for as long as `go_on` says.
    pub fn expand(&mut self, mut sum: Linear, mut go_on: impl FnMut(&mut Self, &Linear) -> bool) -> Linear {
        let mut opaque = SmallVec::<[Atom; limits::ATOMS]>::new();
        for _ in 0..limits::SUBSTITUTIONS {
            let func = self.func;
            let open =
                sum.atoms().map(|it| it.0).filter(|it| func.op(it.term.value).is_arithmetic() && !opaque.contains(it));
            let Some(atom) = open.max_by_key(|atom| self.time(atom.term)) else { break };
            match self.exact(atom).and_then(|value| sum.substituted(atom, &value)) {
                Some(expanded) => sum = expanded,
                None => {
                    opaque.push(atom);
                    continue;
                }
            }
            if !go_on(self, &sum) {
                break;
            }
        }
        sum
    }

    /// The ways that an atom which is no exact sum can have come about.
    pub fn cases(&mut self, atom: Atom) -> Option<Cases> {
        let (term, op, own) = (atom.term, self.func.op(atom.term.value), Linear::of(atom));
        let signed = matches!(op, Op::SMin | Op::SMax | Op::Abs | Op::AShr | Op::SDiv | Op::SRem);
        let case = |guard, value| Case { guard, value: Some(value), facts: Facts::new() };
        match op {
            Op::Select => {
                let guard = self.condition(term);
                let denied = guard.as_ref().and_then(Linear::denied);
                Some(smallvec![
                    case(guard, self.operand(term, 1, atom.signed)?),
                    case(denied, self.operand(term, 2, atom.signed)?)
                ])
            }
            Op::And | Op::Or => self.masked(atom),
            _ if !op.is_arithmetic() || !self.reads_as(atom, signed) => None,
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => {
                let (a, b) = (self.operand(term, 0, signed)?, self.operand(term, 1, signed)?);
                let guard = a.minus(&b)?.times(if matches!(op, Op::SMin | Op::UMin) { 1 } else { -1 })?;
                Some(smallvec![case(guard.denied(), b), case(Some(guard), a)])
            }
            Op::Abs if self.is_non_negative(term) => {
                let a = self.operand(term, 0, true)?;
                Some(smallvec![case(Some(a), a.times(-1)?), case(a.denied(), a)])
            }
            Op::LShr | Op::AShr | Op::UDiv | Op::SDiv => self.divided(atom, signed),
            Op::URem | Op::SRem => {
                let (a, b) = (self.operand(term, 0, signed)?, self.operand(term, 1, signed)?);
                let mut facts = Facts::new();
                if self.bounds(&b).0 >= 0 {
                    facts.push(own.minus(&b)?.offset(1));
                }
                if self.bounds(&a).0 >= 0 {
                    facts.push(own.minus(&a)?);
                }
                bounded_by(facts)
            }
            _ => None,
        }
    }

    /// A select's condition, if it is an inequality.
    fn condition(&mut self, select: Term) -> Option<Linear> {
        let test = self.view.operand(select, 0);
        let op = Some(self.func.op(test.value)).filter(|op| op.is_int_comparison())?;
        let (left, right) = (self.view.operand(test, 0), self.view.operand(test, 1));
        match self.claim(Comparison { op, left, right, truth: true }, true)? {
            Claim::AtMostZero(claim) => Some(claim),
            _ => None,
        }
    }

    /// An `and` lowers each operand by the bits that it clears, and an `or` raises it by those that it sets.
    fn masked(&mut self, atom: Atom) -> Option<Cases> {
        let (term, mut facts) = (atom.term, Facts::new());
        let (clears, ty) = (self.func.op(term.value) == Op::And, self.func.ty(term.value));
        for index in 0..2 {
            let (operand, other) = (self.view.operand(term, index), self.view.operand(term, 1 - index));
            let ((zeros, ones), (other_zeros, other_ones)) =
                (self.range(operand).known_bits(), self.range(other).known_bits());
            let changed = if clears { !zeros & !other_ones } else { !ones & !other_zeros } & ty.mask();
            let signed = if changed & ty.sign_bit() == 0 { atom.signed } else { false };
            if self.func.op(operand.value) != Op::Const && self.reads_as(atom, signed) {
                let change =
                    Linear::of(atom).minus(&self.read(operand, signed)?)?.times(if clears { -1 } else { 1 })?;
                facts.extend([change.times(-1)?, change.offset(-(changed as i128))]);
            }
        }
        bounded_by(facts)
    }

    fn divided(&mut self, atom: Atom, signed: bool) -> Option<Cases> {
        let (term, op, own) = (atom.term, self.func.op(atom.term.value), Linear::of(atom));
        let dividend = self.operand(term, 0, signed)?;
        let is_shift = matches!(op, Op::LShr | Op::AShr);
        let divisor =
            if is_shift { self.power_of_count(term) } else { self.constant_operand(term, 1).filter(|&it| it > 0) };
        let Some(divisor) = divisor else {
            let by = self.operand(term, 1, signed)?;
            let shrinks = self.bounds(&dividend).0 >= 0 && (is_shift || self.bounds(&by).0 >= 0);
            return if shrinks { bounded_by(smallvec![own.minus(&dividend)?]) } else { None };
        };
        // Rounding down leaves a remainder from zero to just below the divisor; rounding up, the opposite.
        let rest = dividend.plus(-divisor, &own)?;
        let slack = if self.func.promises(term.value).contains(Promises::EXACT) { 0 } else { i128::from(divisor) - 1 };
        let down = smallvec![rest.times(-1)?, rest.offset(-slack)];
        if op != Op::SDiv || self.bounds(&dividend).0 >= 0 {
            return bounded_by(down);
        }
        let up = smallvec![rest.times(-1)?.offset(-slack), rest];
        let negative = dividend.offset(1);
        Some(smallvec![
            Case { guard: negative.denied(), value: None, facts: down },
            Case { guard: Some(negative), value: None, facts: up }
        ])
    }

    /// Ties a loop-carried value to a counter of the same loop: both have moved for the same number of trips.
    pub fn paced(&mut self, atom: Atom, upper: bool) -> Option<Linear> {
        let (func, value, engine) = (self.func, atom.term.value, self.view.engine());
        let header = engine.home(value);
        let others = func.parameters(header).iter().filter(|&&other| other != value && func.op(other) == Op::Param);
        let others = others.take(limits::COUNTERS);
        others.clone().next()?;
        let stride = engine.stride(value).filter(|stride| !stride.may_wrap && atom.signed)?;
        let [entry] = engine.edges_into(header, false)[..] else { return None };
        let is_steady = |stride: &Stride| stride.low == stride.high && stride.low != 0 && !stride.may_wrap;
        let (counter, step) =
            { others }.find_map(|&other| Some((other, engine.stride(other).filter(is_steady)?.low)))?;
        let mut moved = |parameter| {
            self.read(Term::from(parameter), true)?.minus(&self.read(func.argument_for(entry, parameter).into(), true)?)
        };
        let pace = i64::try_from(if upper { stride.high } else { stride.low } * step.signum()).ok()?;
        let excess = moved(value)?.times(step.abs().try_into().ok()?)?.plus(pace.checked_neg()?, &moved(counter)?)?;
        excess.times(if upper { 1 } else { -1 })
    }
}
