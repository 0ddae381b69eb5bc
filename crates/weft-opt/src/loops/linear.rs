//! Values that change by the same amount in every round of a loop, written as sums.

use super::nest::Nest;
use smallvec::SmallVec;
use weft_ir::{Builder, Function, Loop, Op, Promises, Type, Value};

const DEEPEST: u32 = 8;
const MOST_TERMS: usize = 4;

/// A value as 64 bits: itself, or its extension.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wide {
    pub value: Value,
    pub is_signed: bool,
}

/// `coefficient * first * second`. Only `first` may change in the loop, and then it is a counter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub first: Wide,
    pub second: Option<Wide>,
    pub coefficient: i64,
}

/// `base + constant + terms`, modulo 2 to the 64th.
#[derive(Clone, Default)]
pub struct Sum {
    pub base: Option<Value>,
    pub constant: i64,
    pub terms: SmallVec<[Term; MOST_TERMS]>,
    /// What the operations inside the loop take, apart from what an address does for free.
    pub cycles: u32,
}

/// A header's parameter to which every round adds the same.
#[derive(Clone, Copy)]
pub struct Counter {
    pub start: Value,
    pub next: Value,
    pub step: Value,
}

pub struct Linear<'a> {
    pub func: &'a Function,
    pub nest: &'a Nest,
    pub of: Loop,
}

impl Sum {
    /// Emits the base plus the terms, without the constant.
    pub fn emit_address(&self, builder: &mut Builder<'_>) -> Value {
        self.terms.iter().fold(self.base.expect("an address has a base"), |pointer, &term| {
            let offset = emit_term(builder, term, term.first.value);
            builder.binary(Op::PtrAdd, pointer, offset)
        })
    }

    fn plus(mut self, other: Sum) -> Option<Sum> {
        self.constant = self.constant.wrapping_add(other.constant);
        self.cycles += other.cycles;
        for term in other.terms {
            match self.terms.iter_mut().find(|own| (own.first, own.second) == (term.first, term.second)) {
                Some(own) => own.coefficient = own.coefficient.wrapping_add(term.coefficient),
                None => self.terms.push(term),
            }
        }
        self.terms.retain(|term| term.coefficient != 0);
        self.terms.sort_unstable();
        (self.terms.len() <= MOST_TERMS).then_some(self)
    }

    fn times(mut self, factor: i64) -> Sum {
        self.constant = self.constant.wrapping_mul(factor);
        self.terms.iter_mut().for_each(|term| term.coefficient = term.coefficient.wrapping_mul(factor));
        self
    }

    fn times_invariant(mut self, factor: Wide) -> Option<Sum> {
        for term in &mut self.terms {
            term.second.replace(factor).is_none().then_some(())?;
        }
        let scaled = Term { first: factor, second: None, coefficient: std::mem::take(&mut self.constant) };
        self.plus(Sum { terms: SmallVec::from_slice(&[scaled]), ..Sum::default() })
    }
}

impl Linear<'_> {
    pub fn is_invariant(&self, value: Value) -> bool {
        self.nest.is_outside(self.func, self.of, value)
    }

    pub fn counter(&self, value: Value) -> Option<Counter> {
        let func = self.func;
        (func.op(value) == Op::Param && func.block_of(value) == Some(self.nest.loops.header(self.of))).then_some(())?;
        let mut arguments = self.nest.back_edges(func, self.of).map(|edge| func.argument_for(edge, value));
        let next = arguments.next().filter(|&next| matches!(func.op(next), Op::Add | Op::PtrAdd))?;
        let (left, right) = func.operand_pair(next);
        let step = if left == value { right } else { (right == value && func.op(next) == Op::Add).then_some(left)? };
        let start = func.argument_for(self.nest.entry(self.of), value);
        (self.is_invariant(step) && arguments.all(|other| other == next)).then_some(Counter { start, next, step })
    }

    /// An address as a fixed sum plus one term that changes with a counter.
    pub fn progression(&self, pointer: Value) -> Option<(Sum, Term, Counter)> {
        let mut fixed = self.address(pointer)?;
        let changing = fixed.terms.remove(fixed.terms.iter().position(|term| !self.is_invariant(term.first.value))?);
        fixed.terms.iter().all(|term| self.is_invariant(term.first.value)).then_some(())?;
        Some((fixed, changing, self.counter(changing.first.value)?))
    }

    /// The base is invariant.
    fn address(&self, pointer: Value) -> Option<Sum> {
        let (mut sum, mut pointer, mut indices) = (Sum::default(), pointer, 0);
        while !self.is_invariant(pointer) {
            (self.func.op(pointer) == Op::PtrAdd && indices < DEEPEST).then_some(())?;
            let offset;
            (pointer, offset) = self.func.operand_pair(pointer);
            sum = sum.plus(self.number(offset, true, DEEPEST)?)?;
            if !self.func.is_constant(offset) {
                let is_scale = self.func.op(offset) == Op::Shl && !self.is_invariant(offset);
                let is_absorbed = is_scale && matches!(self.func.as_i64(self.func.operand(offset, 1)), Some(1..=3));
                sum.cycles = sum.cycles + u32::from(indices > 0) - u32::from(is_absorbed);
                indices += 1;
            }
        }
        Some(Sum { base: Some(pointer), ..sum })
    }

    /// For a narrow value, the sum is its extension, which only operations that cannot wrap let through.
    fn number(&self, value: Value, is_signed: bool, depth: u32) -> Option<Sum> {
        let (func, ty) = (self.func, self.func.ty(value));
        let is_signed = is_signed || ty == Type::I64;
        let is_exact = |value| {
            ty == Type::I64 || func.promises(value).contains(if is_signed { Promises::NSW } else { Promises::NUW })
        };
        let constant = |value| if is_signed { func.as_i64(value) } else { func.as_bits(value).map(|it| it as i64) };
        if let Some(constant) = constant(value) {
            return Some(Sum { constant, ..Sum::default() });
        }
        let is_counter = |it: Counter| is_exact(it.next) || !is_signed && self.never_negative(it);
        if self.is_invariant(value) || self.counter(value).is_some_and(is_counter) {
            let term = Term { first: Wide { value, is_signed }, second: None, coefficient: 1 };
            return Some(Sum { terms: SmallVec::from_slice(&[term]), ..Sum::default() });
        }
        let operand = |index| self.number(func.operand(value, index), is_signed, depth.checked_sub(1)?);
        let mut sum = match func.op(value) {
            Op::SExt if is_signed => operand(0)?,
            Op::ZExt => return self.number(func.operand(value, 0), false, depth.checked_sub(1)?),
            _ if !is_exact(value) => return None,
            Op::Add => operand(0)?.plus(operand(1)?)?,
            Op::Sub => operand(0)?.plus(operand(1)?.times(-1))?,
            Op::Shl if ty == Type::I64 => operand(0)?.times(1 << (constant(func.operand(value, 1))? & 63)),
            Op::Mul => {
                let fixed = (0..2).rfind(|&index| self.is_invariant(func.operand(value, index)))?;
                let (factor, other) = (func.operand(value, fixed), operand(1 - fixed)?);
                match constant(factor) {
                    Some(factor) => other.times(factor),
                    None => other.times_invariant(Wide { value: factor, is_signed })?,
                }
            }
            _ => return None,
        };
        let adds_constant = func.op(value) == Op::Add && ty == Type::I64 && func.is_constant(func.operand(value, 1));
        sum.cycles += if adds_constant { 0 } else { crate::cost::cycles(func, value) };
        Some(sum)
    }

    fn never_negative(&self, counter: Counter) -> bool {
        self.func.promises(counter.next).contains(Promises::NSW)
            && [counter.start, counter.step].iter().all(|&it| self.func.as_i64(it).is_some_and(|it| it >= 0))
    }
}

/// Emits a term, with `first` in place of its own first factor.
pub fn emit_term(builder: &mut Builder<'_>, term: Term, first: Value) -> Value {
    let mut widen =
        |Wide { value, is_signed }| builder.resize(if is_signed { Op::SExt } else { Op::ZExt }, Type::I64, value);
    let (first, second) = (widen(Wide { value: first, ..term.first }), term.second.map(&mut widen));
    let product = second.map_or(first, |second| builder.binary(Op::Mul, first, second));
    builder.with_immediate(Op::Mul, product, term.coefficient)
}
