//! An address in a nest of two loops, as `base + start + t * outer_step + s * inner_step`, where `t` and `s` count the
//! iterations from zero. Nothing else in it changes within the nest.

use crate::loops::dependence::accessed_type;
use crate::loops::evolution::{Counter, Evolution, Iterations, Motion};
use crate::loops::sum::{Extension, Factor, Sum, Term};
use weft_ir::{Loop, Op, Value};

#[derive(Clone, PartialEq)]
pub struct NestedAddress {
    pub base: Value,
    pub start: Sum,
    pub outer_step: Sum,
    pub inner_step: Sum,
}

/// A load or a store of the nest.
pub struct NestedAccess {
    pub instruction: Value,
    pub is_store: bool,
    /// The inner loop that it is in.
    pub inner_loop: Option<Loop>,
    /// Those of that loop, if they can be counted before the nest runs.
    pub iterations: Option<Iterations>,
    pub size: i64,
    /// None if it is not linear.
    pub address: Option<NestedAddress>,
}

impl NestedAccess {
    pub fn of(outer: &Evolution<'_>, instruction: Value) -> NestedAccess {
        let func = outer.func;
        let inner_loop =
            func.block_of(instruction).and_then(|block| outer.nest.loops.of(block)).filter(|&of| of != outer.of);
        let inner = inner_loop.map(|of| Evolution { of, ..*outer });
        let is_known_early =
            |iterations: &Iterations| iterations.inputs().iter().all(|&input| outer.is_invariant(input));
        let iterations = inner.and_then(|inner| inner.iterations()).filter(is_known_early);

        let pointer = func.operand(instruction, 0);
        let mut address = match inner {
            Some(inner) => in_both(outer, &inner, pointer),
            None => in_outer(outer, pointer),
        };
        if let Some(address) = &mut address {
            address.start.constant = address.start.constant.wrapping_add(func.offset(instruction).into());
        }
        let size = accessed_type(func, instruction).bytes().into();
        NestedAccess { instruction, is_store: func.op(instruction) == Op::Store, inner_loop, iterations, size, address }
    }

    /// The bytes between the addresses of two neighbouring lanes, if that is a constant.
    pub fn lane_distance(&self) -> Option<i64> {
        self.address.as_ref()?.outer_step.as_constant()
    }

    /// The bytes that each inner iteration adds, if that is a constant.
    pub fn inner_stride(&self) -> Option<i64> {
        self.address.as_ref()?.inner_step.as_constant()
    }
}

/// For a pointer that does not change in the inner loop.
fn in_outer(outer: &Evolution<'_>, pointer: Value) -> Option<NestedAddress> {
    let recurrence = outer.address(pointer)?;
    let mut address = NestedAddress {
        base: recurrence.base,
        start: recurrence.offset,
        outer_step: Sum::default(),
        inner_step: Sum::default(),
    };
    match recurrence.motion {
        Motion::Still => {}
        Motion::Pointer { step } => address.outer_step = outer.index(step, Extension::Sign)?,
        Motion::Index { term, .. } => address.add_term(outer, term)?,
    }
    Some(address)
}

fn in_both(outer: &Evolution<'_>, inner: &Evolution<'_>, pointer: Value) -> Option<NestedAddress> {
    let recurrence = inner.address(pointer)?;
    let mut address = in_outer(outer, recurrence.base)?;
    address.start.constant = address.start.constant.wrapping_add(recurrence.offset.constant);
    for &term in &recurrence.offset.terms {
        address.add_term(outer, term)?;
    }

    match recurrence.motion {
        Motion::Still => {}
        Motion::Pointer { step } if outer.is_invariant(step) => {
            address.inner_step = outer.index(step, Extension::Sign)?;
        }
        Motion::Pointer { .. } => return None,
        Motion::Index { term, counter } => {
            address.add_term(outer, term.at(counter.start))?;
            address.inner_step = step_of(outer, term, counter)?;
        }
    }
    Some(address)
}

impl NestedAddress {
    /// Adds a term that does not change in the inner loop. None if it is not linear in the outer one.
    fn add_term(&mut self, outer: &Evolution<'_>, term: Term) -> Option<()> {
        let sum = expand(outer, term)?;
        self.start.constant = self.start.constant.wrapping_add(sum.constant);
        for &part in &sum.terms {
            let mut first = part;
            if !outer.is_invariant(part.first.value) {
                let counter = outer.counter(part.first.value)?;
                self.outer_step = self.outer_step.clone().plus(step_of(outer, part, counter)?)?;
                first = part.at(counter.start);
            }
            self.start = self.start.clone().plus(expand(outer, first)?)?;
        }
        Some(())
    }
}

/// The term as a sum in which only the outer counters change.
fn expand(outer: &Evolution<'_>, term: Term) -> Option<Sum> {
    let first = outer.index(term.first.value, term.first.extension)?;
    scale(outer, first.times(term.coefficient), term.second)
}

/// What a step of its counter adds to a term.
fn step_of(outer: &Evolution<'_>, term: Term, counter: Counter) -> Option<Sum> {
    if !outer.is_invariant(counter.variable.step) {
        return None;
    }
    expand(outer, term.at(counter.variable.step))
}

fn scale(outer: &Evolution<'_>, sum: Sum, factor: Option<Factor>) -> Option<Sum> {
    match factor {
        None => Some(sum),
        Some(factor) if outer.is_invariant(factor.value) => sum.times_invariant(factor),
        Some(_) => None,
    }
}
